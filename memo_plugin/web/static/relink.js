// Moving what is remembered of a folder to another: as Memo proposes it, or to a path that is typed.

import { api } from "./api.js";
import { fill, h } from "./dom.js";
import { count, folder, notice, queued, toast } from "./parts.js";
import { current, keep, project, redraw, state } from "./route.js";
import { poll } from "./watch.js";

const listed = new Intl.ListFormat("en-GB");
const isWithin = (top, path) => ["/", "\\"].some((mark) => path.startsWith(top + mark));

async function move(old, to) {
  const moved = await api("relink", { old, new: to });
  await poll();
  const isListed = state.projects.some(({ path }) => path === project());
  if (!isListed) keep({ ...current().params, project: moved.project });
  const counts = [count(moved.sessions, "session"), count(moved.notes, "note")];
  if (moved.documents) counts.push(count(moved.documents, "document"));
  toast(`Moved ${listed.format(counts)} to ${moved.project}.`);
  redraw();
}

function consequence(olds) {
  const paths = state.projects.map(({ path }) => path).filter((path) => !olds.includes(path));
  const inner = paths.filter((path) => olds.some((old) => isWithin(old, path)));
  return [
    h(
      "p.small",
      `The project’s sessions, notes and documents${olds.length > 1 ? ", of all its folders," : ""} `,
      "will belong to the new folder, and cannot be told from its own afterwards. No file is moved.",
    ),
    inner.length && notice(`The projects within it go along: ${listed.format(inner.map(folder))}.`),
  ];
}

/**
 * A button, and the question that it opens. `olds` are a project's folders, its own path first.
 * Without `to`, the person types the new folder.
 */
export function relinker(olds, { to, label = "Relink…" }) {
  const typed = h("input", {
    required: !to,
    spellcheck: "false",
    autocomplete: "off",
    placeholder: "The folder’s whole path",
  });
  const refusal = h("div", { role: "alert" });
  const start = h(
    to ? "button" : "button.quiet",
    { onclick: () => ask(true), "data-step": Boolean(to) },
    label,
  );
  const cancel = h("button", { type: "button", onclick: () => ask(false) }, "Cancel");
  const onsubmit = queued(() =>
    move(olds[0], to ?? typed.value.trim()).catch((error) =>
      fill(refusal, notice(error.message, "bad")),
    ),
  );
  const question = h(
    "form.confirm",
    { hidden: true, onsubmit, onkeydown: ({ key }) => key === "Escape" && ask(false) },
    !to && h("label", "New folder", typed),
    consequence(olds),
    refusal,
    h("div.row", h("button.primary", "Relink"), cancel),
  );
  function ask(open) {
    [start.hidden, question.hidden] = [open, !open];
    fill(refusal);
    (open ? (to ? cancel : typed) : start).focus();
  }
  return { start, question };
}

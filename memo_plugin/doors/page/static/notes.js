// Each trail of decisions as a timeline, the note that holds now on top.

import { api } from "./api.js";
import { built, fill, h } from "./dom.js";
import {
  attempt,
  badge,
  caveats,
  day,
  empty,
  folder,
  heading,
  notice,
  sessionLink,
  toast,
} from "./parts.js";
import { ALL, keep, link, project, redraw, state } from "./route.js";

const KINDS = ["decision", "fact", "constraint", "preference", "rejected", "todo", "handoff"];
const SHOWN = {
  Current: ([note]) => !note.hidden,
  Stale: ([note]) => note.stale && !note.hidden,
  Forgotten: ([note]) => note.hidden,
};

function editor(old, close) {
  const text = h(
    "textarea",
    {
      rows: 3,
      required: true,
      maxlength: 4000,
      "aria-label": "Note",
      placeholder: "One self-contained statement, with its reason",
    },
    old?.text,
  );
  const kind = h(
    "select",
    KINDS.map((name) => h("option", { selected: name === old?.kind }, name)),
  );
  const about = h("input", {
    value: old?.about?.join(", "),
    placeholder: "Files, symbols or topics",
  });
  const tags = h("input", { value: old?.tags.join(", "), placeholder: "Comma-separated" });
  const home = old?.project ?? (project() === ALL ? state.here : project());
  const scope = h(
    "select",
    h("option", { value: "project" }, folder(home)),
    h("option", { value: "global", selected: old?.scope === "global" }, "Every project"),
  );
  const onsubmit = attempt(async () => {
    const note = {
      text: text.value,
      kind: kind.value,
      about: about.value,
      tags: tags.value,
      scope: scope.value,
    };
    const reply = await api("remember", { project: home, note: { ...note, replaces: old?.id } });
    toast(
      [reply.duplicate ? "That note was already there." : "Saved.", ...(reply.warnings ?? [])].join(
        " ",
      ),
    );
    redraw();
  });
  function onkeydown(event) {
    if (event.key === "Escape" && !event.isComposing) close();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  }
  const form = h(
    "form.editor",
    { onsubmit, onkeydown },
    text,
    h(
      "div.fields",
      h("label", "Kind", kind),
      h("label", "About", about),
      h("label", "Tags", tags),
      h("label", "For", scope),
    ),
    h(
      "div.row",
      h("button.primary", old ? "Save replacement" : "Save note"),
      h("button", { type: "button", onclick: close }, "Cancel"),
    ),
  );
  return form;
}

/** A button that opens an editor in `slot`, and takes the focus back when that closes. */
function opener(selector, label, slot, old) {
  const close = () => (fill(slot), button.focus());
  const onclick = () => fill(slot, editor(old, close)).querySelector("textarea").focus();
  const button = h(selector, { onclick }, label);
  return button;
}

function actions(note, slot) {
  const restore = async () => (await api("restore", { id: note.id }), redraw());
  if (note.hidden) return h("button.quiet", { onclick: attempt(restore) }, "Bring back");
  if (note.replacedBy) return null;
  const forget = attempt(async () => {
    await api("forget", { id: note.id });
    toast("The note is hidden from every search.", restore);
    redraw();
  });
  return [
    opener("button.quiet", "Replace", slot, note),
    h("button.quiet", { onclick: forget }, "Forget"),
  ];
}

function subject(thing, note) {
  const [path, symbol] = /^[^:]*[./][^:]*::/.test(thing) ? thing.split(/::(.*)/) : [];
  const file = thing.includes("/") || /\.(py|[jt]sx?|go|rs|java|[ch](pp)?|md)$/.test(thing);
  const asked = symbol ? { symbol, path } : file ? { path: thing } : { symbol: thing };
  return h("a", { href: link("impact", { ...asked, project: note.project }) }, h("code", thing));
}

function entry(note) {
  const slot = h("div");
  const past = note.replacedBy || note.hidden;
  return h(
    past ? "li.past" : "li",
    h(
      "div.meta",
      badge(note.kind, past ? "plain" : "accent"),
      note.stale && !past && badge("stale", "warn"),
      note.replacedBy && badge("replaced"),
      note.hidden && badge("forgotten"),
      h("span", day(note.time)),
      h("span", note.author === "person" ? "by you" : "by an agent"),
      note.project
        ? project() === ALL && h("span", folder(note.project))
        : h("span", "every project"),
      note.sessionId && h("a", { href: sessionLink(note) }, "its session"),
      h("span.end", actions(note, slot)),
    ),
    h("div.prose", built(note.body)),
    !past &&
      h(
        "div.meta",
        note.about?.map((thing) => subject(thing, note)),
        note.tags.map((tag) => h("span", `#${tag}`)),
      ),
    note.stale &&
      !past &&
      notice(`${note.staleReason.replace(/\.$/, "")}. Replace the note to correct or confirm it.`),
    slot,
  );
}

export async function notes(root, params) {
  const reply = await api("notes", { project: project() });
  const box = h("input", {
    type: "search",
    value: params.q,
    "aria-label": "Filter notes",
    placeholder: "Filter notes",
  });
  const [list, slot] = [h("div"), h("div.adding")];
  const wanted = (trail) => trail.some((note) => note.id === params.id);
  let shown = Object.hasOwn(SHOWN, params.show) ? params.show : "Current";
  const tabs = Object.entries(SHOWN).map(([name, test]) =>
    h(
      "button",
      { value: name, onclick: () => ((shown = name), filter()) },
      `${name} ${reply.trails.filter(test).length}`,
    ),
  );

  function draw() {
    const words = box.value.toLowerCase().split(/\s+/);
    const said = (trail) =>
      trail
        .flatMap((note) => [note.text, note.kind, note.tags, note.about])
        .join(" ")
        .toLowerCase();
    const trails = reply.trails.filter(
      (trail) => SHOWN[shown](trail) && words.every((word) => said(trail).includes(word)),
    );
    const card = (trail) =>
      h(
        "article.card.trail",
        { tabindex: -1, "data-step": true, "aria-current": wanted(trail) && "true" },
        h("ol.timeline", trail.map(entry)),
      );
    for (const tab of tabs) tab.setAttribute("aria-pressed", tab.value === shown);
    const blank = reply.trails.length
      ? empty("No such notes", "Change the filter, or choose another project.")
      : empty(
          "No notes yet",
          "Add one here, run `memo remember`, or ask your agent to remember a decision.",
        );
    fill(list, trails.length ? trails.map(card) : blank);
  }

  function filter() {
    keep({ q: box.value, show: shown !== "Current" && shown });
    draw();
  }

  box.addEventListener("input", filter);
  draw();
  fill(
    root,
    heading(
      "Notes",
      "What was decided, and what it replaced.",
      opener("button.primary", "Add a note", slot),
    ),
    slot,
    caveats(reply),
    h("div.row.toolbar", box, h("div.segments", tabs)),
    list,
  );
  list.querySelector("[aria-current]")?.focus();
}

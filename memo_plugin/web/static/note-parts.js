// Pieces that the notes and the review share.

import { fill, h } from "./dom.js";
import { attempt, notice, number } from "./parts.js";
import { ALL, link, project } from "./route.js";

const MOST_CHARS = 4000;
export const LINK_TYPES = {
  because: "because",
  depends: "depends on",
  conflicts: "conflicts with",
  see: "see also",
};

export const splitLink = (text) => text.split(/:(.*)/s, 2).map((part) => part.trim());
export const opening = (text) => (text.length > 90 ? `${text.slice(0, 90)}…` : text);
export const noteLink = (note) =>
  h("a", { href: link("notes", { id: note.id }) }, opening(note.text));
const ticked = (names) => names.map((name) => `\`${name}\``).join(", ");

function subject({ name, path, symbol, gone }, home) {
  // Code is looked up in one project, even while all are shown.
  const where = project() === ALL && home ? { project: home } : {};
  const [title, href] = symbol
    ? ["See its callers", link("impact", { symbol, path, ...where })]
    : path
      ? ["Open the file", link("file", { path, ...where })]
      : [`${gone ? "Gone from the" : "Tied to no"} code. Search for it`, link("search", { q: name })];
  if (!path && !gone) return h("a.subject.topic", { href, title }, name);
  return h(gone ? "a.subject.gone" : "a.subject", { href, title }, h("code", name));
}

/** What a note is about, and its tags. */
export const chips = (note, home = note.project) =>
  h(
    "div.meta",
    note.subjects.map((one) => subject(one, home)),
    note.tags.map((tag) => h("span", `#${tag}`)),
  );

/** Said before a note is saved again, while the person can still give the new name. */
export function goneNotice(note, mend) {
  const gone = note?.subjects.filter((one) => one.gone).map((one) => one.name);
  return gone?.length && notice(`Gone from the code: ${ticked(gone)}. ${mend}`);
}

/** What saving did beyond storing the note. */
export function consequences({ displaced, similar = [], warnings = [] }) {
  const mention = (text, note) => h("p.notice.warn", text, noteLink(note));
  const older = displaced?.kind === "handoff" ? "the last handoff" : "a note of the same words";
  return [
    displaced && mention(`It replaced ${older}: `, displaced),
    similar.map((note) => mention("A similar note is also current: ", note)),
    warnings.map((text) => notice(text)),
  ];
}

/**
 * A form around a note's text. It takes any length, since a browser cuts a paste silently, and
 * refuses to save too much. `onsave` gets the text, and a failure stays beside it.
 * It is called at once, with the event too, and takes its own turn among the page's actions.
 */
export function noteForm({ text, fields, label, oninput, onsave, oncancel }) {
  const placeholder = "One self-contained statement, with its reason";
  const box = h("textarea", { name: "text", rows: 3, "aria-label": "Note", placeholder }, text);
  const [size, problem] = [h("span.end.small.muted"), h("div", { role: "alert" })];
  const length = () => [...box.value.trim()].length;
  function measure() {
    fill(size, length() > MOST_CHARS * 0.9 && `${number(length())} of ${number(MOST_CHARS)}`);
    size.classList.toggle("over", length() > MOST_CHARS);
  }
  const onsubmit = attempt(async (event) => {
    try {
      if (!length()) throw new Error("The note is empty. Say what to remember.");
      if (length() > MOST_CHARS)
        throw new Error(
          `Not saved: a note holds ${number(MOST_CHARS)} characters, and this has ` +
            `${number(length())}. Shorten it, or split it into notes.`,
        );
      await onsave(box.value, event);
    } catch (error) {
      fill(problem, notice(error.message, "bad"));
    }
  });
  function onkeydown(event) {
    if (event.key === "Escape" && !event.isComposing) oncancel();
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
  }
  const form = h(
    "form.editor",
    { onsubmit, onkeydown, oninput: () => (measure(), fill(problem), oninput()) },
    box,
    fields,
    problem,
    h(
      "div.row",
      h("button.primary", { onclick: onsubmit }, label),
      h("button", { type: "button", onclick: oncancel }, "Cancel"),
      size,
    ),
  );
  measure();
  return form;
}

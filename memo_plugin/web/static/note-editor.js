// The editor of a note. It is open for as long as its draft exists.

import { api } from "./api.js";
import { h } from "./dom.js";
import { drafts } from "./drafts.js";
import { goneNotice, LINK_TYPES, noteForm, opening, splitLink } from "./note-parts.js";
import { folder, notice, toast } from "./parts.js";
import { ALL, project, state } from "./route.js";
import { inTurn } from "./turns.js";

const KINDS = ["decision", "fact", "constraint", "preference", "rejected", "todo", "handoff"];

/** The draft that an editor starts from, for a new note or for the replacement of `old`. */
export const firstDraft = (old) => ({
  text: old?.text ?? "",
  kind: old?.kind ?? KINDS[0],
  about: old?.about?.join(", ") ?? "",
  tags: old?.tags.join(", ") ?? "",
  scope: old?.scope ?? "project",
  expires: (!old?.expired && old?.expires) || "",
  evidence: old?.evidence ?? "",
  links: old?.renewedLinks ?? [],
});

const select = (attributes, choices, chosen) =>
  h(
    "select",
    attributes,
    choices.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
  );

function linkRows(links, targets, changed) {
  function row(text) {
    const [type, id] = splitLink(text);
    const choices = targets.map((note) => [note.id, opening(note.text)]);
    if (!targets.some((note) => note.id === id)) choices.unshift([id, id || "Choose a note"]);
    const remove = () => (element.remove(), add.focus(), changed());
    const element = h(
      "div.link-row",
      select({ "aria-label": "Type of link" }, Object.entries(LINK_TYPES), type),
      select({ "aria-label": "Linked note" }, choices, id),
      h("button.quiet", { type: "button", onclick: remove }, "Remove"),
    );
    return element;
  }
  const onclick = () => rows.appendChild(row("because:")).firstChild.focus();
  const add = h("button.quiet", { type: "button", onclick }, "Link to a note");
  const rows = h("div.link-rows", links.map(row));
  const read = () =>
    [...rows.children]
      .filter(({ children }) => children[1].value)
      .map(({ children: [type, target] }) => `${type.value}:${target.value}`);
  return { element: h("div", rows, targets.length && add), read };
}

/**
 * `name` is the draft's, `old` the note to replace, and `current` the notes that hold now.
 * `ontoggle` is called when the draft comes or goes, and `onsaved` with the reply.
 */
export function editor({ name, old, current, ontoggle, onsaved, onrefused }) {
  const draft = drafts.get(name);
  const home = old?.project ?? (project() === ALL ? state.here : project());
  const targets = current.filter(
    (note) => note !== old && (project() !== ALL || !note.project || note.project === home),
  );
  const read = () => ({ ...Object.fromEntries(new FormData(form)), links: links.read() });
  const oninput = () => drafts.set(name, read());
  const links = linkRows(draft.links, targets, oninput);
  const input = (label, name, placeholder) =>
    h("label", label, h("input", { name, value: draft[name], placeholder, autocomplete: "off" }));
  const kinds = [...new Set([...KINDS, draft.kind])].map((kind) => [kind, kind]);
  const scopes = Object.entries({ project: folder(home), global: "Every project" });

  /** The About that the person was last asked about. */
  let doubted;

  async function save(note) {
    const anyway = note.about === doubted;
    const reply = await api("save", { project: home, note, anyway }).catch(async (error) => {
      await onrefused?.();
      throw error;
    });
    if (reply.doubts) {
      doubted = note.about;
      form.elements.about.focus();
      throw new Error(`Not saved. ${reply.doubts.join(" ")} Correct About, or save again as it is.`);
    }
    drafts.drop(name);
    await onsaved(reply);
  }

  function onsave(_, event) {
    const note = { ...read(), replaces: old?.id };
    return inTurn(() => save(note), event);
  }

  function oncancel() {
    const [last, first] = [read(), firstDraft(old)];
    drafts.drop(name);
    ontoggle();
    if (Object.keys(first).some((field) => String(first[field]) !== String(last[field])))
      toast("The draft is discarded.", () => (drafts.set(name, last), ontoggle()));
  }

  const fields = [
    old &&
      name !== old.id &&
      notice("The note was replaced while you wrote. Saving replaces the newer one, shown above."),
    goneNotice(old, "Put the new name in About, or the note will no longer be tied to it."),
    h(
      "div.fields",
      h("label", "Kind", select({ name: "kind" }, kinds, draft.kind)),
      input("About", "about", "Files, symbols or topics"),
      input("Tags", "tags", "Comma-separated"),
      h("label", "For", select({ name: "scope" }, scopes, draft.scope)),
      input("Expires", "expires", "Never, a date, or such as 30d"),
      input("Evidence", "evidence", "A message, as SESSION:SEQ"),
    ),
    links.element,
  ];
  const label = old ? "Save replacement" : "Save note";
  const form = noteForm({ text: draft.text, fields, label, oninput, onsave, oncancel });
  return form;
}

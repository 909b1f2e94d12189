// What each kind of item in the review shows, and the answers that it takes.

import { built, h } from "./dom.js";
import { chips, goneNotice } from "./note-parts.js";
import { badge, count, day, evidenceLink, folder, noteFacts, notice, staleness } from "./parts.js";
import { ALL, link, project } from "./route.js";

/** By an item's kind: its badge, the badge's tone, and what keeping it is called. */
const KINDS = {
  page: ["vault page", "bad"],
  conflict: ["conflict", "bad", "Keep both"],
  stale: ["stale", "warn", "Keep, tied anew"],
  expired: ["expired", "warn", "Keep, with no expiry"],
  confirm: ["to confirm", "warn", "Keep as yours"],
  error: ["recurring error", "bad"],
  unused: ["unused", "warn", "Keep"],
};

// Keeping is `y`, since `k` moves up.
const keep = (label) => ({ action: "keep", key: "y", label });
const rewrite = (label, saves, text) => ({ action: "replace", key: "r", label, saves, text });
const forget = (key, label, note) => ({ action: "forget", key, label, noteId: note?.id });
const DISMISS = { action: "dismiss", key: "d", label: "Dismiss" };

function answers({ kind, actions, notes }) {
  const pair = notes.length > 1;
  return [
    keep(KINDS[kind][2]),
    notes.length
      ? rewrite(pair ? "Replace both" : "Replace", "Save replacement", notes.at(-1).text)
      : rewrite("Write a note", "Save note", ""),
    ...(pair
      ? [forget("1", "Forget the first", notes[0]), forget("2", "Forget the second", notes[1])]
      : [forget("f", "Forget", notes[0])]),
    DISMISS,
  ].filter(({ action }) => actions.includes(action));
}

const whose = (item) => project() === ALL && h("span.end.small.muted", folder(item.project));

const noteOf = (note, item) =>
  h(
    "div.reviewed",
    h(
      "div.meta",
      noteFacts({ ...note, stale: false }),
      h("a.end", { href: link("notes", { id: note.id }) }, "Open note"),
    ),
    h("div.prose", built(note.body)),
    chips(note, item.project),
    note.stale &&
      item.kind !== "stale" &&
      h("p.notice.warn", "Also stale: ", staleness(note.staleReason), ". Keeping does not confirm that."),
  );

function errorOf({ text, command, evidence, fix }) {
  const passed = (how, names) =>
    names?.length && h("div.meta", `Passed after ${how}`, names.map((one) => h("code", one)));
  return h(
    "div.reviewed",
    h("pre", text),
    h("div.meta", "From", h("code", command), evidenceLink(evidence, "See the failure")),
    passed("editing", fix?.files),
    passed("running", fix?.commands),
  );
}

export function itemCard(item) {
  const [name, tone] = KINDS[item.kind];
  const content = [
    h(
      "div.row.asked",
      badge(name, tone),
      h("h2", item.kind === "page" ? "A page of the vault is in conflict" : staleness(item.reason)),
      item.notes.every((note) => note.scope !== "global") && whose(item),
    ),
    item.notes.map((note) => noteOf(note, item)),
    item.kind === "page" && notice(item.reason),
    item.error && errorOf(item.error),
    item.kind === "stale" &&
      goneNotice(item.notes[0], "Keeping drops that tie. To give the new name, open the note."),
  ];
  return { content, answers: answers(item) };
}

export function ruleCard(rule) {
  const [own, ...alike] = rule.evidence;
  const last = day(`${rule.date}T12:00`);
  const content = [
    h("div.row.asked", h("h3", rule.text), whose(rule)),
    h(
      "div.meta",
      h("span", rule.sessions > 1 ? `${count(rule.sessions, "session")} like it, last ${last}` : last),
      evidenceLink(own, "Where you said it", rule.text),
      alike.length && h("span", "Similar:"),
      alike.map((one, at) => evidenceLink(one, `[${at + 1}]`)),
    ),
  ];
  return {
    content,
    answers: [keep("Keep as a note"), rewrite("Reword", "Save note", rule.text), DISMISS],
  };
}

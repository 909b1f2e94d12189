// What one search shows: its caveats, the verdict, and a list for each kind that it found.

import { api } from "./api.js";
import { h } from "./dom.js";
import { KINDS } from "./filters.js";
import { codeHit, commandHit, commitHit, documentHit, sessionHit } from "./hits.js";
import { caveats, count, empty, noteCard, notice, toast } from "./parts.js";
import { ALL, link, state } from "./route.js";
import { Judge } from "./verdicts.js";

const NOTES = 3;
/** Commits and doc sections follow this many sessions, unless they answer better than those. */
const FIRST_SESSIONS = 3;
const WEAK = {
  history: "These are weak matches. It may never have been discussed.",
  commands: "These are weak matches. No command that passed has all of the words.",
  code: "These are weak matches. The code may call it otherwise.",
  documents: "These are weak matches. The documents may not cover it.",
};
const NOTHING = {
  history: "It may never have been discussed. Try a file name, or words from an error.",
  commands: "No session ran such a command. Try the name of a program.",
  code: "The working tree has no such symbol or section. Try another name.",
  documents: "No document has it. `memo add FILE` adds one.",
};
/** The field of the reply that holds the hits of each kind. */
export const FIELDS = {
  history: "sessions",
  commands: "commands",
  code: "code",
  documents: "documents",
};

function nothing(asked, anything) {
  const { kind, query } = asked;
  if (kind !== "code" && state.sync?.running && !state.sessions) {
    return empty("Reading your sessions", "They appear here as they are read.");
  }
  if (kind === "history" && !state.sessions && !anything) {
    return empty(
      "Nothing is remembered yet",
      "Run `memo setup` to connect your coding agents, or `memo demo --ui` to look around a made-up history.",
    );
  }
  if (kind === "history" && !state.sessions && !query) {
    return empty(
      "No sessions yet",
      "Type to search your notes and documents. `memo setup` connects your coding agents.",
    );
  }
  if (asked.offset) return empty("Nothing more", "The earlier pages have all that was found.");
  const narrowed = asked.project !== ALL || KINDS[kind].filters.some((name) => asked[name]);
  if (kind === "code" || !narrowed) return empty("Nothing found", NOTHING[kind]);
  const href = link("search", { q: query, kind: kind !== "history" && kind, project: ALL });
  return empty(
    "Nothing found here",
    "Try other words, or drop the project and the filters.",
    h("a.button", { href }, "Search everything"),
  );
}

function elsewhere({ query, host, branch, role, since, until }, matching) {
  const href = link("search", { q: query, host, branch, role, since, until, project: ALL });
  return h(
    "p.notice.accent",
    `Other projects have ${count(matching, "matching session")}. `,
    h("a.underlined", { href }, "Search all projects"),
  );
}

/** Judges one search, recording it first if it was only typed. */
function judging(asked, reply, judged) {
  async function recorded() {
    const { record } = await api("search", { ...asked, commit: true });
    if (record) return record.id;
    throw new Error(
      "Nothing was recorded: the tally is off, Memo is paused, or the project is excluded.",
    );
  }
  const judge = new Judge(reply.record ?? {}, recorded);
  judge.onchange = ({ verdict }) => {
    toast(verdict ? `Recorded as ${verdict}.` : "The verdict is taken back.");
    judged();
  };
  return judge;
}

function noteList(notes, fold) {
  const rest = notes.slice(NOTES);
  return [
    notes.length && h("h2.label", count(notes.length, "note")),
    notes.slice(0, NOTES).map(noteCard),
    rest.length &&
      h(
        "details.more",
        fold("notes"),
        h("summary", count(rest.length, "more note")),
        rest.map(noteCard),
      ),
  ];
}

export function results(asked, reply, { fold, anything, judged }) {
  const { sessions = [], commands = [], commits = [], code = [], documents = [], words } = reply;
  const notes = words ? reply.notes : [];
  const found = [notes, sessions, commands, commits, code, documents].some((hits) => hits.length);
  // Only a search that the tally takes has this field, which is null until it is recorded.
  const tallied = "record" in reply;
  const judge = tallied && (reply.record || !reply.paused) && judging(asked, reply, judged);
  const cards = (hits, card) => hits.map((hit) => card(hit, words, { judge, fold }));
  const label = (hits, noun, unasked) =>
    hits.length &&
    h("h2.label", asked.offset ? `More ${noun}s` : words ? count(hits.length, noun) : unasked);
  const list = (hits, noun, unasked, card) => [label(hits, noun, unasked), cards(hits, card)];
  const written = {
    commits: list(commits, "commit", "", commitHit),
    code: list(code, asked.kind === "code" ? "place" : "doc section", "", codeHit),
  };
  const { leading = [] } = reply;
  const beside = Object.keys(written).filter((field) => reply[field] && !leading.includes(field));
  const rest = sessions.slice(FIRST_SESSIONS);
  return [
    caveats(reply),
    Object.entries(reply.corrections ?? {}).map(([typed, meant]) =>
      notice(`Searched for \`${meant}\` instead of \`${typed}\`.`, "plain"),
    ),
    words && found && reply.confidence === "weak" && notice(WEAK[asked.kind]),
    reply.elsewhere && elsewhere(asked, reply.elsewhere),
    judge && h("div.judging", h("span.muted", "Did this help?"), judge.verdicts()),
    tallied && !judge && notice("Memo is paused, so this search is not recorded.", "plain"),
    noteList(notes, fold),
    // Beside sessions they are folded, since the best session is usually the better answer.
    sessions.length && documents.length
      ? h(
          "details.more",
          fold("documents"),
          h("summary", `${count(documents.length, "passage")} in documents`),
          documents.map((hit) => documentHit(hit, words)),
        )
      : list(documents, "passage", "Newest documents", documentHit),
    leading.map((field) => written[field]),
    label(sessions, "session", "Newest sessions"),
    cards(sessions.slice(0, FIRST_SESSIONS), sessionHit),
    beside.map((field) => written[field]),
    beside.length && rest.length && h("h2.label", "More sessions"),
    cards(rest, sessionHit),
    list(commands, "command", "Commands run here", commandHit),
    !found && nothing(asked, anything),
  ];
}

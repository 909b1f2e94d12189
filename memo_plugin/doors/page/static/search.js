// Search as you type. Only Enter, or a verdict, puts a question in the tally.

import { api } from "./api.js";
import { built, fill, h } from "./dom.js";
import {
  attempt,
  badge,
  caveats,
  colour,
  count,
  day,
  empty,
  failure,
  folder,
  host,
  noteCard,
  notice,
  sessionLink,
  speaker,
  titled,
  toast,
} from "./parts.js";
import { ALL, keep, link, project, state } from "./route.js";
import { Judge } from "./verdicts.js";

const SIGNALS = {
  window: "The words, in two adjacent messages",
  coverage: "How much of the question is covered",
  speaker: "The words, in all that you said",
  prompt: "The words, in your best prompt",
  sentence: "The question, within one sentence",
  adjacency: "The words, in the question’s order",
  phrase: "The whole question, word for word",
  date: "Nearness to the date asked about",
  stretch: "The words, within eight messages",
  message: "Rare words, in one message",
  files: "The names of the files that it edited",
  vectors: "Nearness in meaning",
  reread: "How well its best passages answer, to a model",
};
const PAGE = 10;
const MOST = 50;
const NOTES = 3;
/** By question, its id and verdict in the tally, so that coming back to it does not count twice. */
const records = {};

function why(shares) {
  const rows = Object.entries(shares).filter(([, share]) => share >= 0.005);
  rows.sort((a, b) => b[1] - a[1]);
  const bar = ([name, share]) => {
    const piece = h(`i.${colour(Object.keys(SIGNALS).indexOf(name))}`);
    piece.style.width = `${share * 100}%`;
    return piece;
  };
  const line = (row) => [
    h("span", h("b", row[0]), " ", h("span.muted", SIGNALS[row[0]])),
    h("span.bar", bar(row)),
    h("span.share", `${Math.round(row[1] * 100)}%`),
  ];
  return h(
    "details.why",
    h("summary", "Why this hit", h("span.bar", rows.map(bar))),
    h("div.signals", rows.map(line)),
  );
}

function hitCard(hit, words, judge) {
  const events = hit.events?.length ? hit.events : [hit];
  const evidence = (event) =>
    h(
      "a.evidence",
      { href: sessionLink({ ...hit, seq: event.seq }, words) },
      h("span.who", speaker(event.role, hit)),
      h("span", built(event.marked)),
    );
  const replaced = (old) =>
    h(
      "p.notice.warn",
      "A note from this session was later replaced. ",
      h("a", { href: link("notes", { id: old.replacedBy }) }, "See what holds now"),
    );
  return h(
    "article.card.hit",
    h("h3", h("a", { href: sessionLink(hit, words), "data-step": true }, titled(hit))),
    h(
      "div.meta",
      host(hit.host),
      h("span", day(hit.time)),
      hit.project && h("span", { title: hit.project }, folder(hit.project)),
      hit.subagent && badge("subagent"),
      hit.mode === "phrase" && badge("exact phrase", "accent"),
    ),
    events.map(evidence),
    hit.replacedNotes?.slice(-1).map(replaced),
    h("div.foot", hit.why && why(hit.why), judge && judge.pointer(hit.sessionId)),
  );
}

function nothing(asked) {
  if (state.sync?.running && !state.sessions) {
    return empty("Reading your sessions", "They appear here as they are read.");
  }
  if (!state.sessions) {
    return empty(
      "Nothing is remembered yet",
      "Run `memo setup` to connect your coding agents, or `memo demo --ui` to look around a made-up history.",
    );
  }
  const wider = h(
    "a.button",
    { href: link("search", { q: asked.query, project: ALL }) },
    "Search everything",
  );
  const narrowed = asked.project !== ALL || asked.host || asked.since || asked.until;
  return narrowed
    ? empty(
        "Nothing found here",
        "Try other words, or drop the project, host and date filters.",
        wider,
      )
    : empty(
        "Nothing found",
        "It may never have been discussed. Try a file name, or words from an error.",
      );
}

/** Judges one search, recording it first if it was only typed. */
function judging(asked, reply, record) {
  async function save(verdict, sessionId) {
    record.id ??= (await api("search", { ...asked, commit: true })).searchId;
    if (!record.id) {
      throw new Error(
        "Nothing was recorded: the tally is off, Memo is paused, or the project is excluded.",
      );
    }
    await api("judge", { id: record.id, verdict, sessionId });
    toast(`Recorded as ${verdict}.`);
  }
  return new Judge(record, reply.sessions, save);
}

function results(asked, reply, record, more) {
  const { sessions, notes, words } = reply;
  const judge = state.tally && words && judging(asked, reply, record);
  const weak = words && reply.confidence === "weak";
  const shown = words ? notes : [];
  const rest = shown.slice(NOTES);
  return [
    caveats(reply),
    Object.entries(reply.corrections ?? {}).map(([typed, meant]) =>
      notice(`Searched for \`${meant}\` instead of \`${typed}\`.`, "plain"),
    ),
    weak && notice("These are weak matches. It may never have been discussed."),
    judge && h("div.judging", h("span.muted", "Did this help?"), judge.verdicts()),
    shown.length && [
      h("h2.label", count(shown.length, "note")),
      shown.slice(0, NOTES).map(noteCard),
    ],
    rest.length &&
      h("details.more", h("summary", count(rest.length, "more note")), rest.map(noteCard)),
    sessions.length && h("h2.label", words ? count(sessions.length, "session") : "Newest sessions"),
    sessions.map((hit) => hitCard(hit, words, judge)),
    !sessions.length && !shown.length && nothing(asked),
    sessions.length >= asked.limit &&
      asked.limit < MOST &&
      h("button.wide", { onclick: attempt(more) }, "Show more"),
  ];
}

export async function search(root, params) {
  const box = h("input.big", {
    type: "search",
    value: params.q,
    "aria-label": "Search",
    autocomplete: "off",
    placeholder: "Ask about past work: a decision, an error, a file…",
  });
  const hosts = h("select", { "aria-label": "Host" }, h("option", { value: "" }, "All hosts"));
  const since = h("input", { type: "date", value: params.since });
  const until = h("input", { type: "date", value: params.until });
  const dates = h("span.row", h("label", "From", since), h("label", "To", until));
  const list = h("div.results");
  let [turn, timer, limit] = [0, null, Number(params.limit) || PAGE];

  function offerHosts() {
    const offered = [...hosts.options].map((option) => option.value);
    for (const name of new Set([...state.hosts, params.host ?? ""])) {
      if (!offered.includes(name))
        hosts.append(h("option", { selected: name === params.host }, name));
    }
  }

  async function run(commit = false) {
    clearTimeout(timer);
    if (!root.isConnected) return;
    const mine = ++turn;
    const filters = { host: hosts.value, since: since.value, until: until.value };
    keep({ q: box.value, ...filters, limit: limit > PAGE && limit });
    const question = { query: box.value.trim(), project: project(), ...filters };
    const asked = { ...question, limit };
    const record = (records[JSON.stringify(question)] ??= {});
    list.setAttribute("aria-busy", "true");
    let content;
    try {
      const reply = await api("search", { ...asked, commit: commit && !record.id });
      record.id ??= reply.searchId;
      const more = () => ((limit = Math.min(MOST, limit + 2 * PAGE)), run());
      content = results(asked, reply, record, more);
    } catch (error) {
      content = failure(error);
    }
    if (mine === turn) fill(list, content).removeAttribute("aria-busy");
  }

  function oninput() {
    clearTimeout(timer);
    [limit, timer] = [PAGE, setTimeout(run, 120)];
  }

  const onsubmit = (event) => (event.preventDefault(), run(true));
  const keys = h(
    "span.end.keys",
    h("kbd", "/"),
    " search ",
    h("kbd", "↓"),
    h("kbd", "↑"),
    " move ",
    h("kbd", "↵"),
    " open",
  );
  offerHosts();
  fill(
    root,
    h(
      "form",
      { role: "search", oninput, onsubmit },
      box,
      h("button", { hidden: true }, "Search"),
      h("div.row.filters", hosts, dates, keys),
    ),
    list,
  );
  root.addEventListener("polled", ({ detail }) => {
    offerHosts();
    // Results that someone may be reading stay as they are.
    if (!state.sessions || (detail.grew && !(box.value && list.querySelector(".hit")))) run();
  });
  box.focus();
  box.setSelectionRange(box.value.length, box.value.length);
  await run();
}

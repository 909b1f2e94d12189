// One card for each kind of thing that a search finds.

import { whereabouts } from "./documents.js";
import { built, h } from "./dom.js";
import { badge, count, day, folder, host, titled } from "./parts.js";
import { passageLink } from "./passage.js";
import { quotes } from "./quotes.js";
import { link } from "./route.js";
import { why } from "./why.js";

const MATCHED = {
  error: "met this error",
  line: "wrote this line",
  commit: "made this commit",
  id: "has this id",
};
const MODES = { phrase: "exact phrase", meaning: "by meaning" };
const LANDED = {
  kept: ["landed", "accent", "Its work is in the checked-out branch"],
  partly: ["partly landed", "plain", "Some of its work is in the checked-out branch"],
  removed: ["removed", "warn", "Its lines have since been removed from the checked-out branch"],
  never: ["never landed", "warn", "Its work never reached the checked-out branch"],
};

/** Whether a session's work landed. It leads to the commit that brought it, or took it away. */
export function landing({ status, commit }, project) {
  const [label, tone, title] = LANDED[status];
  if (!commit) return h("span.landed", { title }, badge(label, tone));
  const href = link("commit", { id: commit, project });
  return h("a.landed", { href, title }, badge(`${label} in ${commit.slice(0, 7)}`, tone));
}

const title = (href, text) => h("h3", h("a", { href, "data-step": true }, text));
const evidence = (href, who, ...content) =>
  h("a.evidence", { href }, h("span.who", who), h("span", content));
const place = ({ project }) => project && h("span", { title: project }, folder(project));
const member = (hit) => hit.member && badge(`by ${hit.member}`);
const names = (list) => list.map((name, at) => [at > 0 && ", ", h("code", name)]);

function failed(hit, href) {
  const { error, fix } = hit;
  const changed = fix && (fix.commands.length || fix.files.length);
  return [
    evidence(
      href,
      "Failed",
      h("span.ran", h("code", error.command), badge(error.exit ? `exit ${error.exit}` : "failed", "bad")),
      h("pre.output", built(error.marked)),
    ),
    fix
      ? evidence(
          link("session", { id: hit.sessionId, seq: fix.seq }),
          "Fix",
          h("b.passed", changed ? "It then passed, after" : "It then passed, with no change on record"),
          fix.commands.map((command) => h("span.ran", h("code", command))),
          fix.files.length && h("span.edits", "edits to ", names(fix.files)),
        )
      : h("p.small.muted", "No fix was seen in this session."),
  ];
}

const drifted = ({ gone }) => h("p.notice.warn.drift", "No longer in the code: ", names(gone));

const replaced = (old) =>
  h(
    "p.notice.warn",
    "A note from this session was later replaced. ",
    h("a", { href: link("notes", { id: old.replacedBy }) }, "See what holds now"),
  );

/** `fold` gives the attributes of a part that stays unfolded on reload. */
export function sessionHit(hit, words, { judge, fold }) {
  const href = passageLink({ ...hit, snippet: hit.error?.sought ?? hit.snippet }, words);
  const how = MATCHED[hit.matched] ?? MODES[hit.mode];
  return h(
    "article.card.hit",
    title(href, titled(hit)),
    h(
      "div.meta",
      host(hit.host),
      h("span", day(hit.time)),
      place(hit),
      hit.branch && h("span.on-branch", { title: "Branch" }, hit.branch),
      hit.landed && landing(hit.landed),
      member(hit),
      hit.subagent && badge("subagent"),
      how && badge(how, "accent"),
      hit.edited && h("a", { href: link("file", { path: hit.edited }) }, hit.edited),
    ),
    hit.error ? failed(hit, href) : quotes(hit, words, fold(`+${hit.sessionId}`)),
    hit.ending && h("p.evidence.ending", h("span.who", "Ended"), h("span", built(hit.ending))),
    hit.folded && h("p.small.muted", `And ${count(hit.folded, "earlier session")} like it.`),
    hit.drift && drifted(hit.drift),
    hit.replacedNotes?.slice(-1).map(replaced),
    h(
      "div.foot",
      hit.why && why(hit.why, fold(hit.sessionId)),
      judge && judge.pointer(hit.sessionId),
    ),
  );
}

export function commandHit(hit, words) {
  const href = link("session", { id: hit.sessionId, seq: hit.seq, q: words });
  const tone = hit.passed === hit.runs ? "accent" : hit.passed ? "plain" : "bad";
  return h(
    "article.card.hit.command-hit",
    h("a", { href, "data-step": true }, h("code", built(hit.marked))),
    h(
      "div.meta",
      badge(`${hit.passed} of ${hit.runs} passed`, tone),
      h("span", day(`${hit.date}T12:00`)),
      member(hit),
    ),
  );
}

export function commitHit(hit, words) {
  const made = link("session", { id: hit.sessionId, q: words });
  return h(
    "article.card.hit.commit-hit",
    title(link("commit", { id: hit.commit }), hit.subject),
    h(
      "div.meta",
      badge("commit"),
      h("code", hit.commit),
      h("span", day(`${hit.date}T12:00`)),
      hit.sessionId && h("a.end", { href: made }, "The session that made it"),
    ),
    hit.snippet && h("p.passage", built(hit.marked)),
  );
}

export function codeHit(hit) {
  const { path, line, symbol } = hit;
  const isCode = symbol && !["section", "file"].includes(hit.kind);
  return h(
    "article.card.hit",
    title(link("file", { path, line }), symbol || path),
    h(
      "div.meta",
      badge(hit.kind),
      h("span", `${path}:${line}`),
      isCode && h("a.end", { href: link("impact", { symbol, path }) }, "Impact"),
    ),
    h(hit.kind === "section" ? "div.passage" : "pre.output", built(hit.marked)),
  );
}

export function documentHit(hit, words) {
  const href = link("document", { id: hit.documentId, part: hit.part, q: words });
  return h(
    "article.card.hit",
    title(href, hit.title),
    h("div.meta", h("span", whereabouts(hit)), place(hit)),
    evidence(href, `Part ${hit.part}`, built(hit.marked)),
  );
}

// Where a line or a commit comes from: the commit, the sessions, and what ties them to it.

import { h } from "./dom.js";
import { sessionHit } from "./hits.js";
import { day, sentence } from "./parts.js";
import { link } from "./route.js";

const BASES = {
  line: ["wrote it", "An edit of this session holds these lines."],
  lines: ["made the commit", "It wrote other lines of this commit, and made one with its subject."],
  commit: ["made the commit", "It made this commit, but none of its edits holds these lines."],
  subject: ["same subject", "It made a commit with this subject at the same time."],
};
const LEADS = {
  line: "This session wrote the line",
  lines: "This session wrote lines of the commit",
  commit: "This session made the commit",
  subject: "This session made the commit before a rebase, or without printing its hash",
};

/** A date without a time of day. */
export const dated = (date) => h("span", day(`${date}T12:00`));

export const commitLink = ({ commit, subject }) =>
  h("a", { href: link("commit", { id: commit }), title: subject }, h("code", commit.slice(0, 7)));

export function basis(name) {
  const [label, title] = BASES[name];
  return h(`span.badge.${name === "line" ? "accent" : "plain"}`, { title }, label);
}

/** As a search draws it. The frame keeps its folds, so the link need not. */
export const sessionCard = (hit) => sessionHit(hit, "", { fold: () => ({}) });

/** The sessions of an origin, each with its reason and its request, and what could not be seen. */
export function makers({ basis, sessions: [first, ...others], hedges = [] }) {
  const lead = (text) => h("p.small.muted.lead", `${text}:`);
  return [
    first && [lead(LEADS[basis]), sessionCard(first)],
    others.length && [lead("These had a part in it too"), others.map(sessionCard)],
    hedges.map((text) => h("p.small.muted", sentence(`${text}.`))),
  ];
}

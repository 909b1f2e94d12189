// A file's story: who changed it and why, what was tried and taken back, and its commits.

import { h } from "./dom.js";
import { commitLink, dated, sessionCard } from "./origins.js";
import { caveats, count, noteCard } from "./parts.js";
import { change } from "./route.js";

export const STORY_PAGE = 20;

const isAbandoned = ({ edited, landed }) => edited && ["removed", "never"].includes(landed?.status);
const PARTS = {
  "Who changed it, and why": (hit) => hit.edited && !isAbandoned(hit),
  "Taken back, or never landed": isAbandoned,
  "Mentioned its name": (hit) => !hit.edited,
};

const logged = (one) =>
  h(
    "li",
    h("div", one.subject),
    h("div.meta", commitLink(one), dated(one.date), h("span", one.author)),
  );

/** `told` was asked for with `limit`. */
export function story(told, limit) {
  const { sessions, commits, notes, moreEditors, moreCommits } = told;
  // What a session landed elsewhere says nothing of a file that it only spoke of.
  const card = (hit) => sessionCard({ ...hit, landed: hit.edited && hit.landed, edited: null });
  const parts = Object.entries(PARTS).flatMap(([title, belongs]) => {
    const own = sessions.filter(belongs);
    const section = h("section", h("h2.label", title), own.map(card));
    const onclick = () => (section.scrollIntoView(), section.querySelector("a").focus());
    const jump = h("button.small", { onclick }, `${title}: ${own.length}`);
    return own.length ? [{ section, jump }] : [];
  });
  const further = (label) =>
    h("button.wide", { onclick: () => change({ limit: limit + 2 * STORY_PAGE }) }, label);
  return [
    caveats(told),
    parts.length > 1 && h("div.row.traces", parts.map(({ jump }) => jump)),
    h(
      "div.columns.story",
      h(
        "div",
        parts.map(({ section }) => section),
        !sessions.length && h("p.muted", "No remembered session edited or named this file."),
        moreEditors && further(`${count(moreEditors, "more session")} edited it`),
      ),
      h(
        "aside",
        notes.length && [h("h2.label", "Notes"), notes.map(noteCard)],
        commits.length && [h("h2.label", "Commits"), h("ul.card.commits", commits.map(logged))],
        moreCommits && further("Older commits"),
      ),
    ),
  ];
}

// Each signal's share of a hit's score.

import { h } from "./dom.js";
import { colour } from "./parts.js";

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

export function why(shares, fold) {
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
    fold,
    h("summary", "Why this hit", h("span.bar", rows.map(bar))),
    h("div.signals", rows.map(line)),
  );
}

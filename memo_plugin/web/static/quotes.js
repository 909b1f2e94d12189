// The messages that a session's hit quotes, each by its whole passages.

import { built, h } from "./dom.js";
import { badge, count, evidenceLink, speaker } from "./parts.js";
import { passageLink } from "./passage.js";

const reversal = (later) =>
  h("p.small.reversal", badge("later reversed", "warn"), " ", evidenceLink(later, "See what holds now"));

function quote({ marked, best, minor, cutBefore, cutAfter, reversedBy }, href) {
  const traits = { best, minor, reversed: reversedBy, "cut-before": cutBefore, "cut-after": cutAfter };
  const classes = Object.keys(traits).filter((name) => traits[name]);
  return [
    h(["a.passage", ...classes].join("."), { href }, built(marked)),
    reversedBy && reversal(reversedBy),
  ];
}

/** The minor passages appear in their places once `fold` is open. */
export function quotes({ messages, ...hit }, words, fold) {
  const message = ({ seq, role, rewound, quotes }) =>
    h(
      `div.evidence.quoted${rewound ? ".rewound" : ""}`,
      h("span.who", speaker(role, hit)),
      h(
        "div",
        rewound && h("p", { title: "It was taken back" }, badge("rewound", "warn")),
        quotes.map((one) => quote(one, passageLink({ ...hit, ...one, seq }, words))),
      ),
    );
  const minor = messages.flatMap((one) => one.quotes).filter((one) => one.minor).length;
  const further = minor && h("details.more.further", fold, h("summary", count(minor, "more passage")));
  return h("div.quotes", further, messages.map(message));
}

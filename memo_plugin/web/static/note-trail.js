// One trail of decisions as a timeline, the note that holds now on top.

import { built, h } from "./dom.js";
import { picture } from "./note-links.js";
import { chips, noteLink } from "./note-parts.js";
import { count, folder, noteFacts, queued, sessionLink, staleness } from "./parts.js";
import { ALL, project } from "./route.js";

/** Every note is in exactly one of these states. */
export function standing(note) {
  if (note.hidden) return "Forgotten";
  if (note.replacedBy) return "Replaced";
  return note.expired ? "Expired" : "Current";
}

function buttons(note, act) {
  const button = (label, action) =>
    h("button.quiet", { name: label, onclick: queued(() => action(note)) }, label);
  if (note.hidden) return button("Bring back", act.restore);
  return !note.replacedBy && [button("Replace", act.replace), button("Forget", act.forget)];
}

function entry(note, act, below) {
  const holds = standing(note) === "Current";
  return h(
    holds ? "li" : "li.past",
    h(
      "div.meta",
      noteFacts(note),
      note.project
        ? project() === ALL && h("span", folder(note.project))
        : h("span", "every project"),
      note.sessionId && h("a", { href: sessionLink(note) }, "its session"),
      h("span.end", buttons(note, act)),
    ),
    h("div.prose", built(note.body)),
    !note.replacedBy && !note.hidden && chips(note),
    holds &&
      note.stale &&
      h(
        "p.notice.warn",
        ["Stale: ", staleness(note.staleReason)],
        ". Replace the note to correct or confirm it.",
      ),
    below,
  );
}

/** `act` has what the buttons do. `unfolded` shows the links, and `below` goes under the top note. */
export function timeline(trail, { act, links, unfolded, below }) {
  const [head] = trail;
  const total = links.from.length + links.to.length;
  const rivals = links.to.filter(({ type, note }) => type === "rival" && note && !head.hidden);
  const ontoggle = ({ target }) => act.unfold(head, target.open);
  const extra = [
    rivals.map(({ note }) =>
      h("p.notice.warn", "Another note replaced the same one, and also holds: ", noteLink(note)),
    ),
    total &&
      h(
        "details.more",
        { open: unfolded, ontoggle },
        h("summary", count(total, "link")),
        picture(head, links),
      ),
    below,
  ];
  return h(
    "ol.timeline",
    trail.map((note) => entry(note, act, note === head && extra)),
  );
}

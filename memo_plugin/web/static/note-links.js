// A note's links as a picture: what leads to it above, and what it leads to below.

import { h, svg } from "./dom.js";
import { LINK_TYPES, splitLink } from "./note-parts.js";
import { link } from "./route.js";

// In pixels. The picture is never scaled, so that its words stay readable on a narrow screen.
const [ROW, BOX, SPINE, INDENT] = [56, 48, 12, 116];
const LABELS = { ...LINK_TYPES, rival: "rival of" };

/** Gives a function from a trail to its links each way, each with the note at its other end. */
export function linker(notes) {
  const byId = new Map(notes.map((note) => [note.id, note]));
  const incoming = new Map(notes.map((note) => [note.id, []]));
  for (const note of notes.filter((one) => !one.hidden && !one.replacedBy))
    for (const [type, id] of (note.links ?? []).map(splitLink))
      incoming.get(id)?.push({ type, note });
  return (trail) => {
    const { links = [], rivals = [] } = trail[0];
    const outgoing = [...links.map(splitLink), ...rivals.map((id) => ["rival", id])];
    return {
      from: trail.flatMap((note) => incoming.get(note.id)),
      to: outgoing.map(([type, id]) => ({ type, note: byId.get(id) })),
    };
  };
}

function box(row, content) {
  return svg("foreignObject", { y: row * ROW, width: "100%", height: ROW }, content);
}

function neighbour(note) {
  if (!note) return h("span.node.past", h("span", "A note that is erased, or in another project"));
  const fate = note.hidden ? "forgotten" : note.replacedBy ? "replaced" : note.expired && "expired";
  return h(
    fate ? "a.node.past" : "a.node",
    { href: link("notes", { id: note.id }), title: note.text },
    h("span", h("b", fate || note.kind), " ", note.text),
  );
}

function edge(type, row, arrow) {
  const y = row * ROW + ROW / 2;
  return svg(
    "g",
    { class: `edge ${Object.hasOwn(LABELS, type) ? type : "see"}` },
    svg("path", { d: `M${SPINE} ${y}H${INDENT - 1}${arrow ? "m-7 -4l7 4l-7 4" : ""}` }),
    svg("text", { x: SPINE + 7, y: y - 7 }, Object.hasOwn(LABELS, type) ? LABELS[type] : type),
  );
}

export function picture(note, { from, to }) {
  const [own, rows] = [from.length, from.length + 1 + to.length];
  const top = own * ROW + (ROW - BOX) / 2;
  const spine = (d) => svg("path", { class: "spine", d });
  return svg(
    "svg",
    { class: "note-links", width: "100%", height: rows * ROW, role: "group", "aria-label": "Links" },
    from.length && spine(`M${SPINE} ${ROW / 2}V${top - 1}m-4 -7l4 7l4 -7`),
    to.length && spine(`M${SPINE} ${top + BOX}V${(rows - 0.5) * ROW}`),
    from.map((one, at) => [edge(one.type, at, false), box(at, neighbour(one.note))]),
    box(own, h("span.node.own", h("span", h("b", "this note"), " ", note.text))),
    to.map((one, at) => [edge(one.type, own + 1 + at, true), box(own + 1 + at, neighbour(one.note))]),
  );
}

// A picture of who calls a symbol. Each caller opens to show its own.

import { BRANCHES } from "./callers.js";
import { fill, h, svg } from "./dom.js";
import { attempt, number } from "./parts.js";
import { where } from "./places.js";
import { link } from "./route.js";

const [WIDTH, HEIGHT, ACROSS, DOWN, MARGIN] = [212, 44, 272, 54, 4];
const [NARROW, INDENT] = [640, 28];
const FURTHER = 50;

const clip = (text, most) => (text.length > most ? `…${text.slice(1 - most)}` : text);

/** The paths into the box at `x, y` from callers to its right. `line` takes a caller's top. */
function beside(x, y) {
  const [left, right, middle] = [x + WIDTH + 10, x + ACROSS, y + HEIGHT / 2];
  const bend = (left + right) / 2 + 4;
  const from = (start) =>
    `M${right} ${start}C${bend} ${start} ${bend} ${middle} ${left + 6} ${middle}`;
  return { arrow: `M${left} ${middle}l8-4.5v9z`, line: (top) => from(top + HEIGHT / 2) };
}

/** Likewise, from callers under it. */
function below(x, y) {
  const [stem, bottom] = [x + INDENT / 2, y + HEIGHT + 1];
  const line = (top) => `M${x + INDENT} ${top + HEIGHT / 2}H${stem}V${bottom + 6}`;
  return { arrow: `M${stem} ${bottom}l4.5 8h-9z`, line };
}

/**
 * `tree` is a `callerTree`. `kept` is what `remember` was last told, and `ready` resolves when the
 * picture has its final shape.
 */
export function graph(tree, kept, remember) {
  const element = h("div.graph");
  const { root, target, opens } = tree;
  let touched = false;

  async function toggle(node) {
    await tree.load(node);
    node.shown = node.shown ? 0 : BRANCHES;
  }

  /** `action` gives the node that takes the focus, if that is not its own. */
  function control(node, label, action, attributes, ...shapes) {
    const onclick = attempt(async () => {
      touched = true;
      draw((await action()) ?? node);
      remember(tree.record());
    });
    const onkeydown = (event) => (event.key === "Enter" || event.key === " ") && onclick(event);
    return svg(
      "g",
      { role: "button", tabindex: 0, "aria-label": label, onclick, onkeydown, ...attributes },
      shapes,
    );
  }

  function box(node) {
    const shape = svg("rect", { width: WIDTH, height: HEIGHT, rx: 8 });
    if (node.rest) {
      const label = `${number(node.rest)} more`;
      const { parent } = node;
      return control(
        parent,
        label,
        () => parent.children[(parent.shown += FURTHER) - FURTHER],
        { class: "node rest" },
        shape,
        svg("text", { x: 12, y: 27 }, label),
      );
    }
    const kind = !node.parent
      ? "subject"
      : node.reason
        ? "possible"
        : node.test
          ? "test"
          : "caller";
    const name = node.symbol ?? node.path.split("/").pop();
    const at = where(node) + (node.uses > 1 ? ` +${node.uses - 1}` : "");
    node.box = svg(
      node.parent ? "a" : "g",
      { class: `node ${kind}`, href: node.parent && link("impact", target(node)) },
      svg("title", {}, [name, at, node.reason].filter(Boolean).join("\n")),
      shape,
      svg("text", { x: 12, y: 19, class: "name" }, clip(name, 24)),
      svg("text", { x: 12, y: 35, class: "where" }, clip(at, 30)),
    );
    node.knob =
      opens(node) &&
      control(
        node,
        `Callers of ${name}`,
        () => toggle(node),
        {
          class: "knob",
          transform: `translate(${WIDTH},${HEIGHT / 2})`,
          "aria-expanded": String(node.shown > 0),
        },
        svg("circle", { r: 9 }),
        svg("path", { d: node.shown ? "M-4 0h8" : "M-4 0h8M0-4v8" }),
      );
    return [node.box, node.knob];
  }

  function draw(focused) {
    // Columns do not fit a narrow window, so there the tree is indented like folders.
    const narrow = innerWidth < NARROW;
    const across = narrow ? INDENT : ACROSS;
    const [edges, boxes] = [[], []];
    let [rows, columns] = [0, 0];
    const nextRow = () => MARGIN + DOWN * rows++;
    function place(node, column) {
      const all = node.shown ? node.children : [];
      const cut = all.length > node.shown + 1;
      const children = cut
        ? [...all.slice(0, node.shown), { rest: all.length - node.shown, parent: node }]
        : all;
      const group = svg("g", {}, box(node));
      boxes.push(group);
      const own = (narrow || !children.length) && nextRow();
      const ys = children.map((child) => place(child, column + 1));
      const [x, y] = [MARGIN + column * across, own || (ys[0] + ys.at(-1)) / 2];
      const { arrow, line } = (narrow ? below : beside)(x, y);
      const kind = (child) => (child.reason ? "edge possible" : "edge");
      edges.push(ys.map((to, at) => svg("path", { class: kind(children[at]), d: line(to) })));
      edges.push(ys.length && svg("path", { class: "arrow", d: arrow }));
      group.setAttribute("transform", `translate(${x},${y})`);
      columns = Math.max(columns, column);
      return y;
    }
    place(root, 0);
    const size = { width: columns * across + WIDTH + 20, height: rows * DOWN };
    fill(element, svg("svg", { ...size, role: "group", "aria-label": "Callers" }, edges, boxes));
    (focused?.knob || focused?.box)?.focus();
  }

  async function openFirst() {
    for (const node of tree.first()) {
      await tree.load(node);
      if (touched || !element.isConnected || element.contains(document.activeElement)) return;
      // A caller with many of its own stays shut, or it would push the others out of sight.
      if (node.children.length <= 4) node.shown = BRANCHES;
      draw();
    }
  }

  draw();
  return { element, ready: attempt(kept ? () => tree.restore(kept).then(draw) : openFirst)() };
}

// A picture of who calls a symbol. Each caller opens to show its own.

import { fill, h, svg } from "./dom.js";
import { attempt } from "./parts.js";
import { link } from "./route.js";

const [WIDTH, HEIGHT, ACROSS, DOWN, MARGIN] = [212, 44, 272, 54, 4];
const [NARROW, INDENT] = [640, 28];
const BRANCHES = 10;
const OPENED_AT_FIRST = 5;

const clip = (text, most) => (text.length > most ? `…${text.slice(1 - most)}` : text);

/** One node for each user, however many of its lines use the symbol. */
function users(reply, parent) {
  const tests = new Set(reply.tests.map((test) => `${test.path} ${test.symbol}`));
  const nodes = new Map();
  for (const place of [...reply.callers, ...reply.possible]) {
    const key = `${place.path} ${place.symbol}`;
    if (!nodes.has(key)) nodes.set(key, { ...place, key, parent, test: tests.has(key), uses: 0 });
    nodes.get(key).uses += 1;
  }
  return [...nodes.values()];
}

function repeats(node) {
  let above = node.parent;
  while (above && above.key !== node.key) above = above.parent;
  return Boolean(above);
}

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

/** `ask(place)` gives the impact of a place. With `byFile`, the users are importing files. */
export function graph(subject, reply, ask, byFile) {
  const element = h("div.graph");
  const root = { ...subject, key: `${subject.path} ${subject.symbol}`, open: true };
  root.children = users(reply, root);
  const target = (node) => ({ symbol: byFile ? "" : (node.symbol ?? ""), path: node.path });
  const opens = (node) =>
    node.parent &&
    !node.reason &&
    !node.test &&
    (byFile || node.symbol) &&
    !repeats(node) &&
    node.children?.length !== 0;

  async function toggle(node) {
    node.children ??= users(await ask(target(node)), node);
    node.open = !node.open;
  }

  function control(node, label, action, attributes, ...shapes) {
    const onclick = attempt(async () => (await action(), draw(node)));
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
      const label = `${node.rest} more`;
      return control(
        node.parent,
        label,
        () => (node.parent.all = true),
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
    const where = node.line
      ? `${node.path}:${node.line}${node.uses > 1 ? ` +${node.uses - 1}` : ""}`
      : node.path;
    const drawn = svg(
      node.parent ? "a" : "g",
      { class: `node ${kind}`, href: node.parent && link("impact", target(node)) },
      svg("title", {}, [name, where, node.reason].filter(Boolean).join("\n")),
      shape,
      svg("text", { x: 12, y: 19, class: "name" }, clip(name, 24)),
      svg("text", { x: 12, y: 35, class: "where" }, clip(where, 31)),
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
          "aria-expanded": String(Boolean(node.open)),
        },
        svg("circle", { r: 9 }),
        svg("path", { d: node.open ? "M-4 0h8" : "M-4 0h8M0-4v8" }),
      );
    return [drawn, node.knob];
  }

  function draw(focused) {
    // Columns do not fit a narrow window, so there the tree is indented like folders.
    const narrow = innerWidth < NARROW;
    const across = narrow ? INDENT : ACROSS;
    const [edges, boxes] = [[], []];
    let [rows, columns] = [0, 0];
    const nextRow = () => MARGIN + DOWN * rows++;
    function place(node, column) {
      const all = node.open ? node.children : [];
      const cut = !node.all && all.length > BRANCHES + 1;
      const children = cut
        ? [...all.slice(0, BRANCHES), { rest: all.length - BRANCHES, parent: node }]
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
    if (focused?.knob) focused.knob.focus();
  }

  async function openFirst() {
    for (const node of root.children.slice(0, BRANCHES).filter(opens).slice(0, OPENED_AT_FIRST)) {
      const children = users(await ask(target(node)), node);
      if (!element.isConnected || element.contains(document.activeElement)) return;
      // A caller with many of its own stays shut, or it would push the others out of sight.
      if (!node.children) Object.assign(node, { children, open: children.length <= 4 });
      draw();
    }
  }

  draw();
  attempt(openFirst)();
  return element;
}

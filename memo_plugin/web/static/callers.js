// The tree behind the picture of callers: what is loaded and open, and its record in the link.

export const BRANCHES = 10;
const OPENED_AT_FIRST = 5;

const keyOf = ({ path, symbol }) => `${path} ${symbol}`;

/** Such a mention is text, and no step of a run. */
const TEXTUAL = ["string", "comment", "no grammar"];
const rank = ({ test, reason }) => (TEXTUAL.includes(reason) ? 4 : 2 * test + Boolean(reason));

/** One node for each user, however many of its lines use the symbol. Code comes before tests. */
function users({ callers, possible, tests }, parent) {
  const testing = new Set(tests.map(keyOf));
  const nodes = new Map();
  for (const place of [...callers, ...possible]) {
    const key = keyOf(place);
    // A helper among the tests has callers of its own, but a test has none.
    const roles = { test: Boolean(place.inTest) || testing.has(key), last: testing.has(key) };
    if (!nodes.has(key)) nodes.set(key, { ...place, ...roles, key, parent, uses: 0, shown: 0 });
    nodes.get(key).uses += 1;
  }
  return [...nodes.values()].sort((one, other) => rank(one) - rank(other));
}

function repeats(node) {
  let above = node.parent;
  while (above && above.key !== node.key) above = above.parent;
  return Boolean(above);
}

/** All the users of what was asked, going on from the lists that are at hand. */
async function everyUser(ask, asked, first = {}) {
  const got = { callers: [], possible: [], tests: [] };
  const names = Object.keys(got);
  for (let page = first; ;) {
    for (const name of names) got[name].push(...(page[name] ?? []));
    const whole = (name) => got[name].length >= page.counts?.[name];
    if (whole("callers") && whole("possible")) return got;
    page = await ask(asked, Object.fromEntries(names.map((name) => [name, got[name].length])));
  }
}

/**
 * A node's `shown` is how many of its children are in view. `ask(place, offsets)` gives lists of a
 * place's impact. A user of a file that lies in no symbol opens as its file.
 */
export async function callerTree(subject, asked, reply, ask) {
  const byFile = !asked.symbol && !asked.diff;
  const root = { ...subject, key: keyOf(subject), shown: BRANCHES };
  root.children = users(await everyUser(ask, asked, reply), root);
  const target = (node) => ({ symbol: node.symbol ?? "", path: node.path });
  const opens = (node) =>
    node.parent &&
    !node.reason &&
    !node.last &&
    (byFile || node.symbol) &&
    !repeats(node) &&
    node.children?.length !== 0;

  async function load(node) {
    node.children ??= users(await everyUser(ask, target(node)), node);
  }

  /** Each open node as its way from the root and its `shown`, such as `0.3:10`. */
  const record = (node = root, way = "0") =>
    node.shown
      ? [`${way}:${node.shown}`, ...node.children.flatMap((one, at) => record(one, `${way}.${at}`))]
      : [];

  async function restore(kept) {
    for (const [way, shown] of kept.split(",").map((pair) => pair.split(":"))) {
      const node = way
        .split(".")
        .slice(1)
        .reduce((above, at) => above?.children?.[Number(at)], root);
      if (!node || !(node === root || opens(node))) continue;
      await load(node);
      node.shown = Math.max(BRANCHES, Number(shown) || 0);
    }
  }

  const first = () =>
    root.children
      .slice(0, BRANCHES)
      .filter((node) => opens(node) && !node.test)
      .slice(0, OPENED_AT_FIRST);

  return { root, target, opens, load, record: () => record().join(","), restore, first };
}

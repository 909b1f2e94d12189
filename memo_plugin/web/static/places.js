// The lists of an impact: files, definitions, users and tests. Each can be read to its end.

import { fill, h } from "./dom.js";
import { badge, count, folder, more, number } from "./parts.js";
import { link } from "./route.js";

const RISKS = { low: "accent", medium: "warn", high: "bad", unknown: "plain" };
const TITLES = {
  summary: "Changed files, riskiest first",
  files: "Changed files",
  definitions: "Definitions",
  callers: "Callers",
  possible: "Possible users",
  implementations: "Implementations and bases",
  reexports: "Passed on by",
  testGroups: "Where to run tests",
  tests: "Tests",
  callees: "It uses",
};
const FEW = 8;

export const risk = (level) =>
  badge(level === "unknown" ? "risk unknown" : `${level} risk`, RISKS[level]);

export const where = ({ path, line, cell }) =>
  cell ? `${path}, cell ${cell}` : line ? `${path}:${line}` : path;

/** A link, or plain text for what is no longer there to be opened. */
const linked = (href, text) =>
  href ? h("a", { href, "data-step": true }, text) : h("span.gone", text);

function place(one) {
  const there = !one.gone && one.change !== "removed";
  const { symbol, path, line } = one;
  return [
    linked(there && link("impact", { symbol, path }), symbol ?? folder(path)),
    there
      ? h("a.muted", { href: link("file", { path, line }) }, where(one))
      : h("span.muted", where(one)),
    one.change && badge(one.change, one.change === "removed" ? "bad" : "plain"),
    one.relation === "base" && badge("base"),
    one.reason && badge(one.reason, "warn"),
  ];
}

function changedFile(file, { diff }) {
  const { path, symbols, users } = file;
  return [
    linked(!file.gone && link("file", { path }), path),
    badge(file.change),
    file.risk && risk(file.risk),
    symbols > 0 &&
      h(
        "a.muted",
        { href: link("impact", { diff, path }) },
        `${count(symbols, "symbol")}, ${count(users, "user")}`,
      ),
  ];
}

const certainty = ({ sure, possible }) =>
  [sure && `${number(sure)} sure`, possible && `${number(possible)} possible`]
    .filter(Boolean)
    .join(", ");

function testGroup(group) {
  const { path } = group;
  return [
    path.endsWith("/") ? h("code", path) : linked(link("file", { path }), path),
    h("span.muted", certainty(group)),
  ];
}

const ROWS = { summary: changedFile, files: changedFile, testGroups: testGroup };

/**
 * `further(offsets)` gives more of some lists. `kept` is what `remember` was last told: each open
 * list with its length. `ready` resolves when those are as they were.
 */
export function lists(asked, reply, further, kept, remember) {
  const wanted = new Map(kept?.split(",").map((pair) => pair.split(":")));
  const names = Object.keys(TITLES).filter(
    (name) => reply.counts[name] && !(name === "files" && reply.summary),
  );
  const all = names.map(list);

  function record() {
    const open = all.filter(({ element }) => element.open);
    remember(open.map(({ name, shown }) => `${name}:${shown.length}`).join(",") || "none");
  }

  function list(name) {
    const shown = [...reply[name]];
    let total = reply.counts[name];
    const row = (one) => h("li", (ROWS[name] ?? place)(one, asked));
    const [rows, foot] = [h("ul", shown.map(row)), h("div")];
    const leading = ["summary", "files", "testGroups", "implementations"].includes(name);
    let open = kept ? wanted.has(name) : leading && (total <= FEW || name === "summary");
    const size = name === "tests" ? certainty(reply.testCounts) : number(total);
    // The event also fires for a list that starts open, which is nothing to record.
    const ontoggle = () => open !== element.open && ((open = element.open), record());
    const element = h(
      "details.card.places",
      { open, ontoggle, "data-list": name },
      h("summary", `${TITLES[name]} `, h("span.muted", size)),
      rows,
      foot,
    );
    async function load() {
      const page = await further({ [name]: shown.length });
      total = page.counts[name];
      shown.push(...page[name]);
      rows.append(...page[name].map(row));
      drawFoot();
    }
    function drawFoot() {
      const left = total - shown.length;
      fill(foot, left > 0 && more(`And ${number(left)} more`, () => load().then(record)));
    }
    async function restore() {
      while (shown.length < Math.min(total, Number(wanted.get(name)))) await load();
    }
    drawFoot();
    return { name, element, shown, ready: restore() };
  }

  return {
    elements: all.map((one) => one.element),
    ready: Promise.all(all.map((one) => one.ready)),
  };
}

// One commit: its message, the sessions that made it, its files and the symbols that it touched.

import { api } from "./api.js";
import { built, fill, h } from "./dom.js";
import { commitLink, dated, makers } from "./origins.js";
import { badge, caveats, count, empty, folder, noteCard, notice, number } from "./parts.js";
import { codeProject, link } from "./route.js";

/** More symbols than this in one file are folded. */
const FEW = 12;

/** When and by whom it was made, and whether it is in the checked-out branch. */
export const commitFacts = ({ origin, author, inBranch }) => [
  dated(origin.date),
  author && h("span", author),
  inBranch === false && badge("not in this branch", "warn"),
];

function symbol({ symbol, path, line, change, gone, inTest, then = path }) {
  const isThere = !gone && change !== "removed";
  const fate = gone ? change !== "removed" && "no longer here" : then !== path && "since moved";
  return h(
    "li",
    isThere ? h("a", { href: link("file", { path, line }) }, symbol) : h("span.gone", symbol),
    h("span.muted", [change, fate].filter(Boolean).join(", ")),
    isThere &&
      !inTest &&
      h("a.muted.end", { href: link("impact", { symbol, path }) }, "Callers"),
  );
}

function symbols(found) {
  const list = h("ul.symbols", found.map(symbol));
  return found.length > FEW
    ? h("details.more", h("summary", count(found.length, "symbol")), list)
    : list;
}

/** A file that is gone still has its story. */
function file({ path, change, oldPath, added, removed, opens }, touched) {
  const href = link("file", { path, show: !opens && "story" });
  return h(
    "section",
    h(
      "div.row",
      h(opens ? "a" : "a.gone", { href, "data-step": true }, path),
      change !== "changed" && badge(oldPath ? `renamed from ${oldPath}` : change),
      h(
        "span.end.sizes",
        added === null && h("span.muted", "binary"),
        added && h("span.code-string", `+${number(added)}`),
        removed && h("span.code-deleted", ` −${number(removed)}`),
      ),
    ),
    touched,
  );
}

async function everySymbol(ask, diff) {
  const found = [];
  for (;;) {
    const page = await ask("places", { diff, offsets: { definitions: found.length } });
    found.push(...page.definitions);
    if (found.length >= page.counts.definitions) return found;
  }
}

export async function commit(root, { id = "" }) {
  const where = codeProject();
  const ask = (action, more) => api(action, { project: where, ...more });
  if (!id) return fill(root, empty("Name a commit", "Give its hash in Impact, or search for it."));
  root.classList.add("broad");
  fill(root, h("p.muted", "Reading the commit…"));
  const told = await ask("commit", { id });
  if (!root.isConnected) return;
  const { origin, files = [], fileCount, parents = [], notes } = told;
  const diff = `${origin.commit}^!`;
  const touched = new Map(files.map(({ path }) => [path, h("div")]));
  const status = h("div", files.length && h("p.small.muted", "Looking for the symbols…"));
  document.title = `${origin.subject} · Memo`;
  fill(
    root,
    h(
      "div.heading",
      h(
        "div",
        h("h1", origin.subject || "No subject"),
        h(
          "div.meta",
          h("code", { title: origin.commit }, origin.commit.slice(0, 12)),
          commitFacts(told),
          h("span", folder(where)),
          parents.length &&
            h(
              "span",
              parents.length > 1 ? "merges" : "after",
              parents.map((commit) => [" ", commitLink({ commit })]),
            ),
        ),
      ),
    ),
    caveats(told),
    h(
      "div.columns.commit",
      h(
        "div",
        told.message && h("div.card.prose.commit-message", built(told.body)),
        h("h2.label", "Who made it, and why"),
        makers(origin),
        notes.length && [h("h2.label", "Notes on its files"), notes.map(noteCard)],
      ),
      files.length &&
        h(
          "aside",
          h(
            "div.row.spread",
            h("h2.label", count(fileCount, "file")),
            h("a.small", { href: link("impact", { diff }) }, "Who uses what it touched"),
          ),
          h("div.card.places.touched", files.map((one) => file(one, touched.get(one.path)))),
          fileCount > files.length && notice(`The first ${number(files.length)} are shown.`),
          status,
        ),
    ),
  );
  if (!files.length) return;
  try {
    const byFile = Map.groupBy(await everySymbol(ask, diff), (one) => one.then ?? one.path);
    for (const [path, found] of byFile) touched.get(path)?.append(symbols(found));
    fill(status);
  } catch (error) {
    fill(status, notice(error.message));
  }
}

// Who uses some code, beside what was said and decided about it.

import { api } from "./api.js";
import { callerTree } from "./callers.js";
import { commitFacts } from "./commit.js";
import { built, fill, h } from "./dom.js";
import { graph } from "./graph.js";
import { landing } from "./hits.js";
import { commitLink } from "./origins.js";
import {
  badge,
  caveats,
  count,
  day,
  empty,
  failure,
  folder,
  heading,
  host,
  noteCard,
  number,
  panel,
  sentence,
  titled,
} from "./parts.js";
import { passageLink } from "./passage.js";
import { lists, risk } from "./places.js";
import { change, codeProject, current, go, keep, link, redraw, returning } from "./route.js";

/** How many sessions stand unfolded, and how many are asked for at a time. */
const [SESSIONS, MORE_SESSIONS] = [6, 25];
const DEPTHS = [1, 2, 3, 4, 5];

const isHash = (text) => /^[\da-f]{7,64}$/i.test(text);

function past(hit, words) {
  return h(
    "article.card.hit",
    h("h3", h("a", { href: passageLink(hit, words), "data-step": true }, titled(hit))),
    h(
      "div.meta",
      hit.host && host(hit.host),
      h("span", hit.time ? day(hit.time) : hit.date),
      hit.member && badge(hit.member),
      hit.basis === "lines" && badge("wrote its lines", "accent"),
      hit.basis !== "lines" && hit.edited && badge("edited the file"),
      hit.landed && landing(hit.landed),
    ),
    hit.snippet && h("p.small", built(hit.marked)),
  );
}

function depthMenu(depth) {
  const onchange = ({ target }) => change({ depth: target.value });
  const options = DEPTHS.map((value) => h("option", { selected: value === depth }, `${value}`));
  return h("label.row.small.depth", "Depth of the search for tests", h("select", { onchange }, options));
}

const hedges = ({ hedges }, { depth }) =>
  (hedges.length || depth > 1) &&
  panel(
    "What cannot be seen",
    h(
      "ul.hedges",
      hedges.map((text) => h("li", sentence(text))),
    ),
    (depth > 1 || hedges.some((text) => /\bdepth\b/.test(text))) && depthMenu(depth),
  );

/** The commit whose changes are shown, and the sessions that made it. */
function made(told) {
  const { origin } = told;
  const since = link("impact", { diff: `${origin.commit}..HEAD` });
  return h(
    "section.card.made",
    h("h2", h("a", { href: link("commit", { id: origin.commit }) }, origin.subject)),
    h(
      "div.meta",
      commitLink(origin),
      commitFacts(told),
      told.inBranch && h("a.end", { href: since }, "Everything since it"),
    ),
    origin.sessions.length
      ? h(
          "p.small",
          "Made in ",
          origin.sessions.map((hit, at) => [
            at > 0 && "; ",
            h("a", { href: passageLink(hit), "data-step": true }, titled(hit)),
          ]),
        )
      : h("p.small.muted", "No remembered session made it."),
  );
}

const remembered = ({ notes, history, moreEditors }, words, sessions) =>
  h(
    "aside",
    h("h2.label", "Notes"),
    notes.length
      ? notes.map(noteCard)
      : h("p.muted", "No note is about it. Name it under “About” when you save one."),
    h("h2.label", "History"),
    history.length
      ? history.slice(0, SESSIONS).map((hit) => past(hit, words))
      : h("p.muted", "No session names it or edited its file."),
    history.length > SESSIONS &&
      h(
        "details.more",
        h("summary", count(history.length - SESSIONS, "more session")),
        history.slice(SESSIONS).map((hit) => past(hit, words)),
        (moreEditors || history.length >= sessions) &&
          h(
            "button.wide",
            { onclick: () => change({ sessions: sessions + MORE_SESSIONS }) },
            moreEditors ? `${count(moreEditors, "more session")} edited it` : "Older sessions",
          ),
      ),
  );

function subjectOf({ symbol, path, diff }, { definitions, counts }) {
  if (symbol && counts.definitions === 1) return definitions[0];
  if (symbol) return { symbol, path: count(counts.definitions, "definition") };
  if (!diff) return { symbol: null, path };
  const named = diff.replace(/\^!$/, "").replace(/\b([\da-f]{7})[\da-f]{33,}\b/g, "$1");
  const title = `Changes ${/\.\.|\^!$/.test(diff) ? "in" : "since"} ${named}`;
  return {
    symbol: title,
    path: `${count(counts.definitions, "symbol")}, ${count(counts.files, "file")}`,
  };
}

function legend({ symbol, diff }, { counts, testCounts = { sure: 0 } }) {
  const key = (kind, label) => h("span.keyed", h(`i.swatch.${kind}`), label);
  return h(
    "div.meta",
    key("caller", count(counts.callers, symbol || diff ? "call" : "use")),
    key("possible", `${number(counts.possible)} possible`),
    key("test", count(testCounts.sure, "sure test")),
    testCounts.possible && h("span", count(testCounts.possible, "possible test")),
  );
}

function unknown({ symbol, path }, reply) {
  const button = (href, label) => h("a.button", { href }, label);
  const near = (reply.suggestions ?? []).map((name) =>
    button(link("impact", { symbol: name }), name),
  );
  const advice = near.length ? "Did you mean one of these?" : "Check the spelling and the project.";
  return empty(
    `Nothing ${path ? `in ${path}` : "here"} is named ${symbol}`,
    advice,
    near,
    path && button(link("impact", { symbol }), "Look in every file"),
    isHash(symbol) && button(link("commit", { id: symbol }), "Open the commit"),
  );
}

/** Draws the reply, and resolves when what the link says was open is open again. */
async function answer(body, asked, reply, ask, { sessions, ...kept }) {
  const { symbol, path, diff } = asked;
  const { counts } = reply;
  const columns = (...main) =>
    fill(body, caveats(reply), h("div.columns", h("div", main), remembered(reply, symbol, sessions)));
  if (symbol && !counts.definitions && !counts.possible)
    return columns(unknown(asked, reply), hedges(reply, asked));
  if (diff && !counts.files)
    return fill(body, caveats(reply), empty("Nothing has changed", `${reply.hedges.join(". ")}.`));
  const remember = (name) => (value) =>
    body.isConnected && keep({ ...current().params, [name]: value });
  const subject = subjectOf(asked, reply);
  const picture =
    (!diff || counts.definitions) &&
    graph(await callerTree(subject, asked, reply, ask), kept.tree, remember("tree"));
  const listed = lists(
    asked,
    reply,
    (offsets) => ask(asked, offsets),
    kept.lists,
    remember("lists"),
  );
  const title = h("h2", subject.symbol ?? path, diff && path && ` (${path})`);
  const source = symbol ? subject.line && subject : !diff && reply.isFile && subject;
  columns(
    h(
      "section.card",
      h(
        "div.row.spread",
        h(
          "div.row",
          title,
          risk(reply.risk),
          source &&
            h(
              "a.small",
              { href: link("file", { path: source.path, line: source.line }) },
              "Source and origins",
            ),
          source &&
            h("a.small", { href: link("file", { path: source.path, show: "story" }) }, "Story"),
          diff &&
            !/\.\.|\^!$|^HEAD$/.test(diff) &&
            h("a.small", { href: link("impact", { diff: `${diff}^!` }) }, "Only that commit"),
        ),
        picture && legend(asked, reply),
      ),
      picture
        ? picture.element
        : h(
            "p.muted",
            `${count(counts.files, "file")} changed, outside any symbol that Memo can follow.`,
          ),
    ),
    hedges(reply, asked),
    listed.elements,
  );
  await Promise.all([picture?.ready, listed.ready]);
}

function form({ symbol, path, diff }) {
  const field = (label, value, placeholder, type) =>
    h("input", { type, value, "aria-label": label, placeholder, spellcheck: "false" });
  const name = field("Symbol", symbol, "A function, method or class", "search");
  const file = field("File or folder", path, "File or folder");
  const revision = field("Revision or range", diff, "Or a commit, a branch, or A..B");
  // A symbol and a diff cannot be asked about together, so typing one clears the other. A path
  // that came with the link belongs to the last question, and goes too.
  let isPathOld = true;
  const clearing = (other) => () => {
    other.value = "";
    if (isPathOld) file.value = "";
  };
  name.addEventListener("input", clearing(revision));
  revision.addEventListener("input", clearing(name));
  file.addEventListener("input", () => (isPathOld = false));
  function onsubmit(event) {
    event.preventDefault();
    const [symbol, path, diff] = [name, file, revision].map((input) => input.value.trim());
    go(link("impact", { symbol, path, diff }));
  }
  const onclick = () => (location.hash = link("file", { path: file.value.trim() }));
  return h(
    "form.row.toolbar",
    { onsubmit },
    name,
    file,
    revision,
    h("button.primary", "Show impact"),
    h("button", { type: "button", onclick }, "Open file"),
  );
}

export async function impact(root, params) {
  const { symbol = "", path = "", diff = "", tree, lists } = params;
  const where = codeProject();
  const depth = DEPTHS.find((one) => one === Number(params.depth)) ?? 1;
  const sessions = Math.min(1000, Math.max(MORE_SESSIONS, parseInt(params.sessions) || 0));
  // Whoever pastes a hash means that commit, though to git it is everything since.
  const asked = { symbol, path, depth, diff: isHash(diff) ? `${diff}^!` : diff };
  const ask = (place, offsets) => api("places", { ...place, offsets, project: where });
  const [top, body] = [h("div"), h("div")];
  root.classList.add("broad");
  fill(
    root,
    heading("Impact", `Who uses some code in ${folder(where)}, and what was decided about it.`),
    form({ symbol, path, diff }),
    top,
    body,
  );
  if (!symbol && !path && !diff) {
    if (!returning()) root.querySelector("input").focus();
    const changes = h(
      "a.button",
      { href: link("impact", { diff: "HEAD" }) },
      "Show my uncommitted changes",
    );
    return fill(
      body,
      empty(
        "Name a symbol or a file",
        "A symbol such as `Cart.total` shows its callers. A file alone shows its users, " +
          "and “Open file” shows who wrote each of its lines.",
        changes,
        h("a.button", { href: link("file") }, "Browse the files"),
      ),
    );
  }
  fill(body, empty("Reading the code…", "The first look at a large project takes a few seconds."));
  // Whatever is wrong with the revision, the reply about its changes says so.
  const commit =
    asked.diff.endsWith("^!") &&
    api("commit", { id: asked.diff.slice(0, -2) || "HEAD", project: where }).then(
      (told) => fill(top, made(told)),
      () => null,
    );
  try {
    const reply = await api("impact", { ...asked, sessions, project: where });
    await answer(body, asked, reply, ask, { sessions, tree, lists });
    if (reply.indexing) setTimeout(() => root.isConnected && redraw(), 3000);
  } catch (error) {
    const named = path && (await api("find-file", { path, project: where }).catch(() => null));
    if (named?.only && root.isConnected) change({ path: named.only });
    else fill(body, failure(error));
  }
  await commit;
}

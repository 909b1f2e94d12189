// Who uses some code, beside what was said and decided about it.

import { api } from "./api.js";
import { callerTree } from "./callers.js";
import { built, fill, h } from "./dom.js";
import { landing } from "./hits.js";
import { graph } from "./graph.js";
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
  sessionLink,
  titled,
} from "./parts.js";
import { lists, risk } from "./places.js";
import { ALL, keep, link, project, redraw, state } from "./route.js";

const SESSIONS = 6;

function past(hit, words) {
  return h(
    "article.card.hit",
    h("h3", h("a", { href: sessionLink(hit, words), "data-step": true }, titled(hit))),
    h(
      "div.meta",
      hit.host && host(hit.host),
      h("span", hit.time ? day(hit.time) : hit.date),
      hit.member && badge(hit.member),
      hit.basis === "lines" && badge("wrote its lines", "accent"),
      hit.basis !== "lines" && hit.edited && badge("edited the file"),
    ),
    hit.snippet && h("p.small", built(hit.marked)),
    hit.landed && landing(hit.landed),
  );
}

const hedges = ({ hedges }) =>
  hedges.length &&
  panel(
    "What cannot be seen",
    h(
      "ul.hedges",
      hedges.map((text) => h("li", sentence(text))),
    ),
  );

const remembered = ({ notes, history }, words) =>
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
      ),
  );

function subjectOf({ symbol, path, diff }, { definitions, counts }) {
  if (symbol && counts.definitions === 1) return definitions[0];
  if (symbol) return { symbol, path: count(counts.definitions, "definition") };
  if (!diff) return { symbol: null, path };
  const title = /\.\.|\^!$/.test(diff) ? `Changes in ${diff}` : `Changes since ${diff}`;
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

function unknown(symbol, reply) {
  const near = (reply.suggestions ?? []).map((name) =>
    h("a.button", { href: link("impact", { symbol: name }) }, name),
  );
  const advice = near.length
    ? "Did you mean one of these?"
    : "Check the spelling, the file and the project.";
  return empty(`Nothing here is named ${symbol}`, advice, near);
}

/** Draws the reply, and resolves when what the link says was open is open again. */
async function answer(body, asked, reply, ask, kept) {
  const { symbol, path, diff } = asked;
  const { counts } = reply;
  const columns = (...main) =>
    fill(body, caveats(reply), h("div.columns", h("div", main), remembered(reply, symbol)));
  if (symbol && !counts.definitions && !counts.possible)
    return columns(unknown(symbol, reply), hedges(reply));
  if (diff && !counts.files)
    return fill(body, caveats(reply), empty("Nothing has changed", `${reply.hedges.join(". ")}.`));
  const remember = (name) => (value) =>
    body.isConnected && keep({ ...asked, ...Object.assign(kept, { [name]: value }) });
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
    hedges(reply),
    listed.elements,
  );
  await Promise.all([picture?.ready, listed.ready]);
}

function form({ symbol, path, diff }) {
  const field = (label, value, placeholder, type) =>
    h("input", { type, value, "aria-label": label, placeholder, spellcheck: "false" });
  const name = field("Symbol", symbol, "A function, method or class", "search");
  const file = field("File or folder", path, "File or folder");
  const revision = field("Revision or range", diff, "Or a revision, or A..B");
  // A symbol and a diff cannot be asked about together, so typing one clears the other.
  name.addEventListener("input", () => (revision.value = ""));
  revision.addEventListener("input", () => (name.value = ""));
  function onsubmit(event) {
    event.preventDefault();
    const [symbol, path, diff] = [name, file, revision].map((input) => input.value.trim());
    const next = link("impact", { symbol, path, diff });
    if (next === location.hash) redraw();
    else location.hash = next;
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

export async function impact(root, { symbol = "", path = "", diff = "", tree, lists }) {
  const where = project() === ALL ? state.here : project();
  const asked = { symbol, path, diff };
  const ask = (place, offsets) => api("places", { ...place, offsets, project: where });
  const body = h("div");
  root.classList.add("broad");
  fill(
    root,
    heading("Impact", `Who uses some code in ${folder(where)}, and what was decided about it.`),
    form(asked),
    body,
  );
  if (!symbol && !path && !diff) {
    root.querySelector("input").focus();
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
      ),
    );
  }
  fill(body, empty("Reading the code…", "The first look at a large project takes a few seconds."));
  try {
    const reply = await api("impact", { ...asked, project: where });
    await answer(body, asked, reply, ask, { tree, lists });
    if (reply.indexing) setTimeout(() => root.isConnected && redraw(), 3000);
  } catch (error) {
    fill(body, failure(error));
  }
}

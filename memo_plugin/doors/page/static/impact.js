// Who uses some code, beside what was said and decided about it.

import { api } from "./api.js";
import { built, fill, h } from "./dom.js";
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
import { ALL, link, project, redraw, state } from "./route.js";

const RISKS = { low: "accent", medium: "warn", high: "bad", unknown: "plain" };
const LISTS = {
  definitions: "Definitions",
  callers: "Callers",
  possible: "Possible users",
  tests: "Tests to run",
  callees: "It uses",
};

function places(reply, name) {
  const row = (place) =>
    h(
      "li",
      h(
        "a",
        { href: link("impact", { symbol: place.symbol, path: place.path }) },
        place.symbol ?? folder(place.path),
      ),
      h("span.muted", place.line ? `${place.path}:${place.line}` : place.path),
      (place.reason || place.change) && badge(place.reason || place.change),
    );
  const [listed, total] = [reply[name], reply.counts[name]];
  return (
    listed.length &&
    h(
      "details.card.places",
      { open: name === "tests" && total <= 8 },
      h("summary", `${LISTS[name]} `, h("span.muted", number(total))),
      h(
        "ul",
        listed.map(row),
        total > listed.length && h("li.muted", `And ${number(total - listed.length)} more.`),
      ),
    )
  );
}

function past(hit, words) {
  return h(
    "article.card.hit",
    h("h3", h("a", { href: sessionLink(hit, words), "data-step": true }, titled(hit))),
    h(
      "div.meta",
      hit.host && host(hit.host),
      h("span", hit.time ? day(hit.time) : hit.date),
      hit.edited && badge("edited the file"),
    ),
    hit.snippet && h("p.small", built(hit.marked)),
  );
}

function answer(asked, reply, ask) {
  const { symbol, path, diff } = asked;
  const { definitions, counts } = reply;
  if (symbol && !definitions.length && !reply.possible.length) {
    const near = (reply.suggestions ?? []).map((name) =>
      h("a.button", { href: link("impact", { symbol: name }) }, name),
    );
    const advice = near.length
      ? "Did you mean one of these?"
      : "Check the spelling, the file and the project.";
    return [caveats(reply), empty(`Nothing here is named ${symbol}`, advice, near)];
  }
  if (diff && !definitions.length)
    return empty(
      "No symbol has changed",
      `Edit some code, or compare with an earlier revision than \`${diff}\`.`,
    );
  const subject =
    symbol && definitions.length === 1
      ? definitions[0]
      : {
          symbol: symbol || (diff && `Changes since ${diff}`) || null,
          path: symbol || diff ? count(counts.definitions, "definition") : path,
        };
  const key = (kind, label) => h("span.keyed", h(`i.swatch.${kind}`), label);
  return [
    caveats(reply),
    h(
      "div.columns",
      h(
        "div",
        h(
          "section.card",
          h(
            "div.row.spread",
            h(
              "div.row",
              h("h2", subject.symbol ?? path),
              badge(`${reply.risk} risk`, RISKS[reply.risk]),
            ),
            h(
              "div.meta",
              key("caller", count(counts.callers, "call")),
              key("possible", `${number(counts.possible)} possible`),
              key("test", count(counts.tests, "test")),
            ),
          ),
          graph(subject, reply, ask, !symbol && !diff),
        ),
        reply.hedges.length &&
          panel(
            "What cannot be seen",
            h(
              "ul.hedges",
              reply.hedges.map((text) => h("li", sentence(text))),
            ),
          ),
        Object.keys(LISTS).map((name) => places(reply, name)),
      ),
      h(
        "aside",
        h("h2.label", "Notes"),
        reply.notes.length
          ? reply.notes.map(noteCard)
          : h("p.muted", "No note is about it. Name it under “About” when you save one."),
        h("h2.label", "History"),
        reply.history.length
          ? reply.history.slice(0, 8).map((hit) => past(hit, symbol))
          : h("p.muted", "No session names it or edited its file."),
      ),
    ),
  ];
}

export async function impact(root, { symbol = "", path = "", diff = "" }) {
  const where = project() === ALL ? state.here : project();
  const ask = (asked) => api("impact", { ...asked, project: where });
  const name = h("input", {
    type: "search",
    value: symbol,
    "aria-label": "Symbol",
    placeholder: "A function, method or class",
    spellcheck: "false",
  });
  const file = h("input", {
    value: path,
    "aria-label": "File or folder",
    placeholder: "File or folder (optional)",
    spellcheck: "false",
  });
  function onsubmit(event) {
    event.preventDefault();
    const next = link("impact", { symbol: name.value.trim(), path: file.value.trim() });
    if (next === location.hash) redraw();
    else location.hash = next;
  }
  const body = h("div");
  root.classList.add("broad");
  fill(
    root,
    heading("Impact", `Who uses some code in ${folder(where)}, and what was decided about it.`),
    h("form.row.toolbar", { onsubmit }, name, file, h("button.primary", "Show impact")),
    body,
  );
  if (!symbol && !path && !diff) {
    name.focus();
    const changes = h(
      "a.button",
      { href: link("impact", { diff: "HEAD" }) },
      "Show my uncommitted changes",
    );
    return fill(
      body,
      empty(
        "Name a symbol or a file",
        "A symbol such as `Cart.total` shows its callers. A file alone shows its importers.",
        changes,
      ),
    );
  }
  fill(body, empty("Reading the code…", "The first look at a large project takes a few seconds."));
  try {
    const asked = { symbol, path, diff };
    const reply = await ask(asked);
    fill(body, answer(asked, reply, ask));
    if (reply.indexing) setTimeout(() => root.isConnected && redraw(), 3000);
  } catch (error) {
    fill(body, failure(error));
  }
}

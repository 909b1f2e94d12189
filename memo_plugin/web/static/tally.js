// The recorded searches, the agents' too, for a person to judge.

import { api } from "./api.js";
import { fill, h } from "./dom.js";
import { Folds } from "./folds.js";
import {
  attempt,
  day,
  empty,
  folder,
  heading,
  host,
  moment,
  notice,
  number,
  queued,
  sessionLink,
  titled,
} from "./parts.js";
import { questionBox } from "./question.js";
import { ALL, keep, redraw, state } from "./route.js";
import { Judge, VERDICTS } from "./verdicts.js";

const HITS = 3;
const FILTERS = { since: "from", until: "to", sessionId: "in session", role: "said by" };

const filter = ([name, value]) =>
  h("span.badge.plain.filter", name === "scope" ? "all projects" : `${FILTERS[name] ?? name} ${value}`);

function hitRow(hit, query, judge) {
  const title = h("a", { href: sessionLink(hit, query) }, hit.title ? titled(hit) : hit.sessionId);
  return h("li", h("div.row", title, judge.pointer(hit.sessionId)));
}

/** Finds a right session that the search did not list. */
function finder(search, judge, fold) {
  const list = h("ul.choices");
  const box = questionBox({
    "aria-label": "Find the right session",
    placeholder: "Other words for it, then Enter",
  });
  const onsubmit = attempt(async () => {
    const { sessions } = await api("search", { query: box.value.trim(), project: ALL, limit: 5 });
    const dated = (hit) => ({ ...hit, title: `${hit.title} · ${day(hit.time)}` });
    fill(
      list,
      sessions.map((hit) => hitRow(dated(hit), box.value, judge)),
      !sessions.length && h("li.muted", "Nothing found. Try other words."),
    );
  });
  const rest = search.hits.slice(HITS).map((hit) => hitRow(hit, search.query, judge));
  return h(
    "details.more",
    fold(search.id),
    h("summary", "Point at another session"),
    h("ol.choices", { start: HITS + 1 }, rest),
    h("form", { onsubmit }, box),
    list,
  );
}

function searchCard(search, changed, fold) {
  const judge = new Judge(search);
  const elsewhere = h("p.small");
  function showRight() {
    const beyond =
      search.right && !search.hits.slice(0, HITS).some((hit) => hit.sessionId === search.right);
    fill(
      elsewhere,
      beyond && [
        "Right session: ",
        h(
          "a",
          { href: sessionLink({ sessionId: search.right }) },
          search.rightTitle || search.right,
        ),
      ],
    );
  }
  judge.onchange = () => (showRight(), changed());
  showRight();
  return h(
    "article.card.asked",
    h(
      "div.row.spread",
      h(search.query.includes("\n") ? "h3.pasted" : "h3", { tabindex: -1, "data-step": true }, search.query),
      judge.verdicts(),
    ),
    h(
      "div.meta",
      search.host && host(search.host),
      h("span", moment(search.time)),
      search.project && h("span", folder(search.project)),
      Object.entries(search.filters).map(filter),
    ),
    search.hits.length
      ? h(
          "ol.choices",
          search.hits.slice(0, HITS).map((hit) => hitRow(hit, search.query, judge)),
        )
      : h("p.muted", "No session was found."),
    elsewhere,
    finder(search, judge, fold),
  );
}

export async function tally(root, params) {
  const folds = new Folds(params.open, () => keep({ open: String(folds) }));
  const { on, paused, searches } = await api("tally");
  state.tally = on;
  root.addEventListener("polled", () => state.paused !== paused && redraw());
  const onclick = queued(async () => {
    await api("switch", { on: !on });
    state.tally = !on;
    redraw();
  });
  const toggle = h(
    on ? "button" : "button.primary",
    { onclick },
    paused ? `Turn the tally ${on ? "off" : "on"}` : `${on ? "Stop" : "Start"} recording`,
  );
  const totals = h("div.figures.totals");
  function total() {
    const figure = ([verdict, about]) =>
      h(
        "div.card",
        h("b", number(searches.filter((one) => (one.verdict ?? "to judge") === verdict).length)),
        h("span", verdict),
        h("span.muted.small", about),
      );
    fill(totals, Object.entries({ "to judge": "No verdict yet", ...VERDICTS }).map(figure));
  }
  total();
  const blank = on
    ? empty(
        "No search is recorded yet",
        paused
          ? "Searches appear here once Memo has resumed."
          : "Your agents’ searches appear here, and yours when you press Enter.",
      )
    : empty(
        "The tally is off",
        "Once it is on, searches are recorded on this machine, redacted. Mark which ones helped, and judge a change to Memo by many real questions.",
      );
  fill(
    root,
    heading("Tally", "Does search help? Judge the newest questions, from every project.", toggle),
    paused && notice("Memo is paused, so no search is recorded until `memo resume`."),
    searches.length
      ? [
          !on && notice("The tally is off, so new searches are not recorded.", "plain"),
          totals,
          searches.map((search) => searchCard(search, total, folds.of)),
        ]
      : blank,
  );
}

// Search as you type. Only Enter, or a verdict, puts a question in the tally.

import { api } from "./api.js";
import { fill, h } from "./dom.js";
import { Filters, KINDS } from "./filters.js";
import { Folds } from "./folds.js";
import { empty, failure, more, number } from "./parts.js";
import { questionBox } from "./question.js";
import { FIELDS, results } from "./results.js";
import { current, keep, link, project, returning, state } from "./route.js";

const PAGE = 10;
const MOST = 50;

const keys = () =>
  h(
    "span.end.keys",
    [h("kbd", "/"), " search "],
    [h("kbd", "↓"), h("kbd", "↑"), " move "],
    [h("kbd", "↵"), " open"],
  );

export async function search(root, params) {
  const box = questionBox({ role: "searchbox", "aria-label": "Search" }, params.q);
  const filters = new Filters(params, () => (startOver(), run()));
  const folds = new Folds(params.open, keepPlace);
  const list = h("div.results");
  let limit = Math.min(MOST, Math.max(PAGE, parseInt(params.limit) || PAGE));
  let offset = Math.max(0, parseInt(params.offset) || 0);
  let [turn, timer, choices] = [0, null, null];

  function keepPlace() {
    const kind = filters.kind !== "history" && filters.kind;
    const loaded = { limit: limit > PAGE && limit, offset: offset || null, open: String(folds) };
    keep({ q: box.value, kind, ...filters.values(), ...loaded });
  }

  function startOver() {
    [limit, offset] = [PAGE, 0];
    folds.clear();
  }

  /** It fails only where the search does, which then says why. */
  function loadChoices() {
    choices = api("search-choices", { project: project() }).catch(() => ({ branches: [] }));
    choices.then(({ branches }) => filters.offer(state.hosts, branches));
  }

  async function answer(asked, commit) {
    if (asked.kind === "code" && !asked.query) {
      return empty("Search the code", "Find a symbol or a Markdown section in the working tree.");
    }
    const mine = turn;
    const reply = await api("search", { ...asked, commit });
    const { anything } = await choices;
    // Results that were asked for before a verdict was stored do not show it.
    const judged = () => mine !== turn && run();
    return [results(asked, reply, { fold: folds.of, anything, judged }), further(asked, reply)];
  }

  /** A page grows to `MOST` hits, and then links to the next. */
  function further({ kind, query }, reply) {
    const end = offset + reply[FIELDS[kind]].length;
    const full = end === offset + limit && end !== reply.total;
    const load = () => ((limit = Math.min(MOST, limit + 2 * PAGE)), run());
    if (full && limit < MOST) return more("Show more", load);
    if (kind === "code" || (kind === "documents" && query)) {
      return full && h("p.muted.small", `These are the first ${MOST}. Narrow the search for others.`);
    }
    const page = (label, from) => {
      const params = { ...current().params, limit: MOST, offset: from || null, open: null };
      return h("a.button", { href: link("search", params) }, label);
    };
    const total = reply.total ? ` of ${number(reply.total)}` : "";
    return (
      (full || offset > 0) &&
      h(
        "nav.row.spread.pages",
        { "aria-label": "Pages" },
        offset > 0 && page("Previous page", Math.max(0, offset - MOST)),
        end > offset && h("span.muted.small", `${number(offset + 1)} to ${number(end)}${total}`),
        full && page("Next page", end),
      )
    );
  }

  async function run(commit = false) {
    clearTimeout(timer);
    if (!root.isConnected) return;
    const mine = ++turn;
    keepPlace();
    box.placeholder = KINDS[filters.kind].hint;
    const question = { query: box.value.trim(), kind: filters.kind, project: project() };
    list.setAttribute("aria-busy", "true");
    const content = await answer({ ...question, ...filters.values(), limit, offset }, commit).catch(failure);
    if (mine === turn) fill(list, content).removeAttribute("aria-busy");
  }

  function oninput() {
    clearTimeout(timer);
    startOver();
    timer = setTimeout(run, 120);
  }

  const onsubmit = (event) => (event.preventDefault(), run(true));
  fill(
    root,
    h(
      "form",
      { role: "search", oninput, onsubmit },
      box,
      h("button", { hidden: true }, "Search"),
      h("div.row.filters", filters.kinds, keys()),
      h("div.row.filters.narrowing", filters.fields),
    ),
    list,
  );
  root.addEventListener("polled", ({ detail }) => {
    if (detail.grew || !state.sessions) loadChoices();
    // Results that someone may be reading stay as they are.
    const entered = limit > PAGE || offset || scrollY > 0 || list.contains(document.activeElement);
    const reading = list.querySelector(".card") && (box.value || entered);
    if ((detail.grew || !state.sessions) && !reading) run();
  });
  box.focus({ preventScroll: returning() });
  box.setSelectionRange(box.value.length, box.value.length);
  loadChoices();
  await run();
}

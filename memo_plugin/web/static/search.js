// Search as you type. Only Enter, or a verdict, puts a question in the tally.

import { api } from "./api.js";
import { fill, h } from "./dom.js";
import { Filters, KINDS } from "./filters.js";
import { Folds } from "./folds.js";
import { empty, failure, more } from "./parts.js";
import { FIELDS, results } from "./results.js";
import { keep, project, returning, state } from "./route.js";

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
  const box = h("input.big", {
    type: "search",
    value: params.q,
    "aria-label": "Search",
    autocomplete: "off",
  });
  const filters = new Filters(params, () => (startOver(), run()));
  const folds = new Folds(params.open, keepPlace);
  const list = h("div.results");
  let limit = Math.min(MOST, Math.max(PAGE, parseInt(params.limit) || PAGE));
  let [turn, timer, choices] = [0, null, null];

  function keepPlace() {
    const kind = filters.kind !== "history" && filters.kind;
    const loaded = { limit: limit > PAGE && limit, open: String(folds) };
    keep({ q: box.value, kind, ...filters.values(), ...loaded });
  }

  function startOver() {
    limit = PAGE;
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
    const reply = await api("search", { ...asked, commit });
    const { anything } = await choices;
    const full = reply[FIELDS[asked.kind]].length >= asked.limit;
    const load = () => ((limit = Math.min(MOST, limit + 2 * PAGE)), run());
    const last = h("p.muted.small", `These are the first ${MOST}. Narrow the search for others.`);
    return [
      results(asked, reply, { fold: folds.of, anything }),
      full && (asked.limit < MOST ? more("Show more", load) : last),
    ];
  }

  async function run(commit = false) {
    clearTimeout(timer);
    if (!root.isConnected) return;
    const mine = ++turn;
    keepPlace();
    box.placeholder = KINDS[filters.kind].hint;
    const question = { query: box.value.trim(), kind: filters.kind, project: project() };
    list.setAttribute("aria-busy", "true");
    const content = await answer({ ...question, ...filters.values(), limit }, commit).catch(failure);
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
    const entered = limit > PAGE || scrollY > 0 || list.contains(document.activeElement);
    const reading = list.querySelector(".card") && (box.value || entered);
    if ((detail.grew || !state.sessions) && !reading) run();
  });
  box.focus({ preventScroll: returning() });
  box.setSelectionRange(box.value.length, box.value.length);
  loadChoices();
  await run();
}

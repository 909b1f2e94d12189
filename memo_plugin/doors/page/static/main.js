// The frame: navigation, the project, the theme, the keys and the sync's progress.

import { api } from "./api.js";
import { conversation } from "./conversation.js";
import { fill, h } from "./dom.js";
import { file } from "./file.js";
import { impact } from "./impact.js";
import { notes } from "./notes.js";
import { overview } from "./overview.js";
import { empty, failure, folder } from "./parts.js";
import { arrive, step } from "./place.js";
import { ALL, current, link, project, state } from "./route.js";
import { search } from "./search.js";
import { tally } from "./tally.js";

const TABS = {
  search: "Search",
  notes: "Notes",
  impact: "Impact",
  tally: "Tally",
  overview: "Overview",
};
const VIEWS = new Map(
  Object.entries({ search, session: conversation, notes, impact, file, tally, overview }),
);
const byId = (id) => document.getElementById(id);

function drawProjects() {
  const paths = [...new Set([state.here, ...state.projects.map(({ path }) => path), project()])];
  const shared = (path) => paths.some((other) => other !== path && folder(other) === folder(path));
  const option = (value, label) => h("option", { value, selected: value === project() }, label);
  fill(
    byId("project"),
    option(ALL, "All projects"),
    paths
      .filter((path) => path !== ALL)
      .map((path) => option(path, shared(path) ? path : folder(path))),
  );
}

async function draw() {
  const settle = arrive();
  const { view, params } = current();
  const tab = ([name, label]) =>
    h("a", { href: link(name), "aria-current": name === view && "page" }, label);
  fill(byId("views"), Object.entries(TABS).map(tab));
  drawProjects();
  document.title = `${TABS[view] ?? "Conversation"} · Memo`;
  // Each drawing has its own root, so a slow reply cannot land in a later view.
  const root = h("div.view");
  fill(byId("main"), root).focus({ preventScroll: true });
  scrollTo(0, 0);
  try {
    if (VIEWS.has(view)) await VIEWS.get(view)(root, params);
    else fill(root, empty("There is no such page", "Choose a view above."));
  } catch (error) {
    fill(root, failure(error));
  }
  if (root.isConnected) settle();
}

let polling;

async function poll(sync = false) {
  clearTimeout(polling);
  const known = state.sessions;
  try {
    Object.assign(state, await api("state", { sync }));
  } catch (error) {
    if (known === undefined) throw error;
    fill(byId("syncing"), h("span", { title: error.message }, "Not connected"));
    polling = setTimeout(poll, 5000);
    return;
  }
  const { running, done, total } = state.sync ?? {};
  fill(
    byId("syncing"),
    running && total && `Reading sessions ${Math.floor((100 * done) / total)}%`,
  );
  if (known !== state.sessions) drawProjects();
  const detail = { grew: known !== state.sessions };
  document.querySelector(".view")?.dispatchEvent(new CustomEvent("polled", { detail }));
  polling = setTimeout(poll, running ? 1000 : 15000);
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const { key, target } = event;
  const typing = target.matches("input, textarea, select");
  const listing = target.matches("[data-step], input[type=search]");
  if ((key === "ArrowDown" && listing) || (key === "j" && !typing)) step(1);
  else if ((key === "ArrowUp" && listing && !typing) || (key === "k" && !typing)) step(-1);
  else if (key === "/" && !typing) {
    const box = document.querySelector("#main input[type=search]");
    if (box) (box.select(), box.focus());
    else location.hash = link("search");
  } else return;
  event.preventDefault();
}

function setTheme(theme) {
  if (theme) localStorage.setItem("theme", (document.documentElement.dataset.theme = theme));
}

setTheme(localStorage.getItem("theme"));
byId("theme").addEventListener("click", () => {
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  setTheme((document.documentElement.dataset.theme ?? system) === "dark" ? "light" : "dark");
});
byId("project").addEventListener("change", ({ target }) => {
  const { view, params } = current();
  const kept = view === "session" ? { q: params.q } : { ...params, id: null };
  location.hash = link(view === "session" ? "search" : view, { ...kept, project: target.value });
});
addEventListener("keydown", onKey);
addEventListener("sync", () => poll(true));
try {
  await poll();
  addEventListener("hashchange", draw);
  await draw();
} catch (error) {
  fill(byId("main"), failure(error));
}

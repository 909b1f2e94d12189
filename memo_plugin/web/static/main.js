// The frame: navigation, the project, the theme, the keys and the sync's progress.

import { api } from "./api.js";
import { commit } from "./commit.js";
import { conversation } from "./conversation.js";
import { documents, reader } from "./documents.js";
import { fill, h } from "./dom.js";
import { file } from "./file.js";
import { impact } from "./impact.js";
import { notes } from "./notes.js";
import { overview } from "./overview.js";
import { empty, failure, queued } from "./parts.js";
import { arrive, step } from "./place.js";
import { projects } from "./projects.js";
import { review } from "./review.js";
import { ALL, current, keep, link, needsProject, project, redraw, state } from "./route.js";
import { search } from "./search.js";
import { tally } from "./tally.js";
import { timeline } from "./timeline.js";
import { poll } from "./watch.js";

const TABS = {
  search: "Search",
  timeline: "Timeline",
  notes: "Notes",
  review: "Review",
  documents: "Documents",
  impact: "Impact",
  tally: "Tally",
  projects: "Projects",
  overview: "Overview",
};
const VIEWS = new Map(
  Object.entries({
    search,
    session: conversation,
    timeline,
    notes,
    review,
    documents,
    document: reader,
    impact,
    file,
    commit,
    tally,
    projects,
    overview,
  }),
);
const byId = (id) => document.getElementById(id);

/** A view of one thing gives way to its list when another project is chosen. */
const LISTS = { session: "search", document: "documents", file: "impact", commit: "impact" };

function drawProjects() {
  const option = (value, label, disabled) =>
    h("option", { value, title: value, selected: value === project(), disabled }, label);
  const paths = new Set([...state.names.keys(), project()].filter((path) => path !== ALL));
  const name = (path) => state.names.get(path) ?? path;
  const sorted = [...paths].sort((a, b) => name(a).localeCompare(name(b), "en", { numeric: true }));
  fill(
    byId("project"),
    option(ALL, "All projects", needsProject(current().view)),
    sorted.map((path) => option(path, name(path))),
  ).title = project() === ALL ? "" : project();
}

/** What to show in place of a view that failed. A forgotten session can be brought back. */
async function apology(error, view, { id = "" }) {
  const asked = view === "session" && (await api("forgotten", { id }).catch(() => null));
  if (!asked?.forgotten) return failure(error);
  const restore = queued(async () => {
    await api("restore", { id });
    fill(byId("toast"));
    redraw();
  });
  return empty(
    "This session is forgotten",
    "It is hidden from every search, and not erased.",
    h("button", { onclick: restore }, "Bring it back"),
  );
}

async function draw() {
  const settle = arrive();
  keep(current().params); // an address that was typed may not name its project yet
  const { view, params } = current();
  const tab = ([name, label]) =>
    h("a", { href: link(name), "aria-current": name === view && "page" }, label);
  fill(byId("views"), Object.entries(TABS).map(tab));
  drawProjects();
  document.title = TABS[view] ? `${TABS[view]} · Memo` : "Memo"; // the others name their subject
  // Each drawing has its own root, so a slow reply cannot land in a later view.
  const root = h("div.view");
  fill(byId("main"), root).focus({ preventScroll: true });
  scrollTo(0, 0);
  try {
    if (VIEWS.has(view)) await VIEWS.get(view)(root, params);
    else fill(root, empty("There is no such page", "Choose a view above."));
  } catch (error) {
    fill(root, await apology(error, view, params)).classList.add("failed");
    poll(); // the cause may be that the server has stopped
  }
  if (root.isConnected) settle();
}

const retry = () => document.querySelector(".view.failed") && redraw();

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const { key, target } = event;
  const typing = target.matches("input, textarea, select");
  const listing = target.matches("[data-step], input[type=search], [role=searchbox]");
  if ((key === "ArrowDown" && listing) || (key === "j" && !typing)) step(1);
  else if ((key === "ArrowUp" && listing && !typing) || (key === "k" && !typing)) step(-1);
  else if (key === "/" && !typing) {
    const box = document.querySelector("#main :is(input[type=search], [role=searchbox])");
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
  const kept = LISTS[view] ? { q: params.q } : { ...params, id: null };
  location.hash = link(LISTS[view] ?? view, { ...kept, project: target.value });
});
addEventListener("keydown", onKey);
addEventListener("sync", () => poll(true));
addEventListener("polled", ({ detail }) => detail.changed && drawProjects());
// What was undone may be the very thing that the view on screen could not find.
addEventListener("undone", retry);
addEventListener("connection", () => state.lost || retry());
try {
  await poll();
  addEventListener("hashchange", draw);
  // The person may come back from a terminal where they paused Memo, or saved a note.
  addEventListener("focus", () => poll());
  await draw();
} catch (error) {
  fill(byId("main"), failure(error));
}

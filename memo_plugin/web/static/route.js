// The view and its inputs live after the `#`, which a browser never sends to a server.

export { returning } from "./place.js";

/** What the server last said of the projects, the counts, the tally, a pause and the sync. */
export const state = {};
export const ALL = "*";

export function current() {
  const [, view, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  return { view: view || "search", params: Object.fromEntries(new URLSearchParams(query)) };
}

/** The chosen project, else the one that Memo started in, unless nothing is known of that. */
export function project() {
  const known = state.projects.some(({ path }) => path === state.here);
  return current().params.project || (known ? state.here : ALL);
}

/** These views read one project's code, so they cannot show all projects. */
export const needsProject = (view) => ["impact", "file", "commit"].includes(view);

/** The project whose code such a view reads. */
export const codeProject = () => (project() === ALL ? state.here : project());

/** Every link names its project, so that it means the same wherever Memo is started next. */
export function link(view, params = {}) {
  const chosen = params.project || project();
  const named = chosen === ALL && needsProject(view) ? state.here : chosen;
  const all = Object.entries({ ...params, project: named });
  const query = String(new URLSearchParams(all.filter(([, value]) => value || value === 0)));
  return `#/${view}${query && "?"}${query}`;
}

/** Record a view's inputs without drawing it again. */
export function keep(params) {
  history.replaceState(history.state, "", link(current().view, params));
}

/** Draw the view again from its link, at the same place. */
export function redraw() {
  dispatchEvent(new Event("hashchange"));
}

/** Go to a link, also if it is the one on screen. */
export function go(href) {
  if (href === location.hash) redraw();
  else location.hash = href;
}

/** Change some of the inputs of the view on screen, and stay at the same place. */
export function change(params) {
  keep({ ...current().params, ...params });
  redraw();
}

// The view and its inputs live after the `#`, which a browser never sends to a server.

export { returning } from "./place.js";

/** What the server last said of the projects, the hosts, the tally and the sync. */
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

export function link(view, params = {}) {
  const all = Object.entries({ project: current().params.project, ...params });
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

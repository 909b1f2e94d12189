// A path of the project: a folder's entries, the files of that name, or a file's lines and story.

import { api } from "./api.js";
import { fill, h } from "./dom.js";
import { crumbs, entries, finder, placeOf } from "./finder.js";
import { lines } from "./lines.js";
import { failure, folder, notice } from "./parts.js";
import { codeProject, keep, link, redraw, returning } from "./route.js";
import { STORY_PAGE, story } from "./story.js";

function tabs(path, show) {
  const tab = (label, value) =>
    h("a", { href: link("file", { path, show: value }), "aria-current": value === show && "page" }, label);
  return h(
    "nav.tabs",
    { "aria-label": "About this file" },
    tab("Lines", ""),
    tab("Story", "story"),
    h("a", { href: link("impact", { path }) }, "Who uses this file"),
  );
}

export async function file(root, params) {
  const { path: given, line } = placeOf(params);
  const [where, show] = [codeProject(), params.show === "story" ? "story" : ""];
  const limit = Math.min(1000, Math.max(STORY_PAGE, parseInt(params.limit) || 0));
  const ask = (action, more) => api(action, { path: given, project: where, ...more });
  const [top, body] = [h("div.heading"), h("div")];
  function entitle(path) {
    const name = path.split("/").pop() || "Files";
    if (root.isConnected) document.title = `${name} · Memo`;
    fill(top, h("div", h("h1", name), crumbs(folder(where), path)));
  }

  /** No file has this path. One may have had it, or have it as its name. */
  async function absent(found) {
    const told = await ask("file-story", { limit });
    const isKnown = told.sessions.length || told.commits.length;
    // A file that is gone is not taken for its namesake, whose lines are others.
    if (found.only && !isKnown && root.isConnected) {
      keep({ path: found.only, line, show });
      return redraw();
    }
    fill(
      body,
      isKnown && notice(`\`${found.path}\` is not in the working tree.`),
      (found.total || !isKnown) && entries(found, line),
      isKnown && story(told, limit),
    );
  }

  root.classList.add("broad");
  entitle(given);
  fill(root, top, finder(given, ask, body), body);
  if (!given && !returning()) root.querySelector("input").focus();
  try {
    const found = await ask("find-file");
    entitle(found.path);
    if (found.kind === "folder") return fill(body, entries(found));
    if (found.kind === "matches") return await absent(found);
    const part = h("div", h("p.muted", "Reading…"));
    fill(body, tabs(found.path, show), part);
    if (show) fill(part, story(await ask("file-story", { limit }), limit));
    else await lines(part, ask, line).catch((error) => fill(part, failure(error)));
  } catch (error) {
    fill(body, failure(error));
  }
}

// Finding a file: by its folder, or by a part of its path as that is typed.

import { fill, h } from "./dom.js";
import { count, empty, failure, number } from "./parts.js";
import { go, link } from "./route.js";

const PAUSE_MS = 150;
const nameOf = (path) => path.split("/").pop();

/** A path may carry its line, as compilers and Memo itself print it. */
export function placeOf({ path = "", line }) {
  const [, bare, given] = path.trim().match(/^(.*?)(?:(?::|#L)(\d+)(?::\d+)?:?)?$/s);
  return line ? { path, line: Number(line) } : { path: bare, line: given && Number(given) };
}

/** The way from the project to a path, each folder of which can be opened. */
export function crumbs(project, path) {
  const parts = path.split("/").filter(Boolean);
  const step = (name, end) =>
    h("a", { href: link("file", { path: parts.slice(0, end).join("/") }) }, name);
  return h(
    "nav.crumbs",
    { "aria-label": "Folders" },
    [project, ...parts].map((name, at) => (at < parts.length ? [step(name, at), " / "] : name)),
  );
}

/** A folder's entries, or the files that match. `line` goes along to the one that is chosen. */
export function entries({ kind, path: asked, entries, total }, line) {
  if (!total)
    return kind === "folder"
      ? empty("This folder has no file to show", "Ignored, excluded and secret files are left out.")
      : empty(`No file is named like ${asked}`, "Try a part of its name, or open a folder.");
  const row = ({ path, files }) =>
    h(
      "li",
      h("a", { href: link("file", { path, line }), "data-step": true }, nameOf(path), files && "/"),
      h("span.muted", files ? count(files, "file") : kind === "matches" && path),
    );
  return h(
    "div.card.places.entries",
    h("ul", entries.map(row)),
    total > entries.length &&
      h("p.small.muted", `And ${number(total - entries.length)} more. Type a part of the name.`),
  );
}

/** The box. While it holds other words than `path`, what they find stands in place of `body`. */
export function finder(path, ask, body) {
  const input = h("input", {
    type: "search",
    value: path,
    "aria-label": "File",
    placeholder: "A file's name or path, such as tax.py or shop/tax.py:12",
    spellcheck: "false",
    autocomplete: "off",
  });
  const offered = h("div");
  let timer;
  async function offer() {
    const { value } = input;
    const place = placeOf({ path: value });
    const listed = (found) =>
      found.kind === "file" ? { kind: "matches", entries: [found], total: 1 } : found;
    const shown =
      value !== path &&
      (await ask("find-file", { path: place.path }).then(
        (found) => entries(listed(found), place.line),
        failure,
      ));
    if (value !== input.value) return;
    fill(offered, shown);
    body.hidden = Boolean(shown);
  }
  function oninput() {
    clearTimeout(timer);
    timer = setTimeout(offer, PAUSE_MS);
  }
  function onsubmit(event) {
    event.preventDefault();
    clearTimeout(timer);
    go(link("file", placeOf({ path: input.value })));
  }
  const button = h("button.primary", "Open file");
  return [h("form.row.toolbar", { onsubmit, oninput }, input, button), offered];
}

// The project's documents, and one of them to read.

import { api } from "./api.js";
import { built, fill, h } from "./dom.js";
import { badge, count, day, empty, folder, heading, moment, queued, toast } from "./parts.js";
import { ALL, link, project, redraw, returning } from "./route.js";

/** Where a part lies in its document. */
export const whereabouts = ({ heading, page }) =>
  [page && `Page ${page}`, heading].filter(Boolean).join(" · ");

function facts(one) {
  return h(
    "div.meta",
    h("span", count(one.parts, "part")),
    h("span", count(one.characters, "character")),
    h("span", `Added ${day(one.time)}`),
    one.expires &&
      badge(`${one.expired ? "expired" : "expires"} ${moment(one.expires)}`, "warn"),
    project() === ALL && h("span", { title: one.project }, folder(one.project)),
    one.path ? h("span", { title: one.path }, folder(one.path)) : h("span", "Given as text"),
  );
}

/** Forget, or Bring back. `changed` is awaited with the document's id after either. */
function hider({ id, title, hidden, expired }, changed) {
  async function restore() {
    await api("restore", { id, project: ALL });
    await changed(id);
  }
  async function forget() {
    await api("forget", { id, project: ALL });
    toast(`Forgot “${title}”.`, restore);
    await changed(id);
  }
  if (hidden) return h("button", { onclick: queued(restore) }, "Bring back");
  return !expired && h("button.quiet", { onclick: queued(forget) }, "Forget");
}

function card(one, changed) {
  const href = link("document", { id: one.id });
  return h(
    "article.card.document",
    { "data-id": one.id },
    h("div", h("h3", h("a", { href, "data-step": true }, one.title)), facts(one)),
    hider(one, changed),
  );
}

export async function documents(root) {
  const titles = () => [...root.querySelectorAll("[data-step]")];
  const titleOf = (id) => root.querySelector(`[data-id="${CSS.escape(id)}"] [data-step]`);

  /** The focus follows a document that moves up, and stays in the place of one that moves down. */
  async function changed(id) {
    if (!root.isConnected) return redraw();
    const before = titles().indexOf(titleOf(id));
    await list(root, changed);
    titles()[Math.min(before, titles().indexOf(titleOf(id)))]?.focus({ preventScroll: true });
  }

  await list(root, changed);
  root.addEventListener("polled", ({ detail }) => detail.grew && redraw());
}

async function list(root, changed) {
  const { documents: all } = await api("documents", { project: project() });
  const groups = Object.entries({
    Searchable: all.filter((one) => !one.hidden && !one.expired),
    Expired: all.filter((one) => !one.hidden && one.expired),
    Forgotten: all.filter((one) => one.hidden),
  });
  const href = link("search", { kind: "documents" });
  fill(
    root,
    heading(
      "Documents",
      "Files and text that your agents can search and read.",
      all.length && h("a.button", { href }, "Search them"),
    ),
    groups.map(
      ([name, group]) =>
        group.length && [
          h("h2.label", `${name} · ${group.length}`),
          group.map((one) => card(one, changed)),
        ],
    ),
    !all.length &&
      empty("No documents yet", "`memo add FILE` adds a PDF, a Word file, Markdown or plain text."),
  );
}

function contents(outline, at, to) {
  const here = outline.findLast(({ part }) => part <= at);
  const onchange = ({ target }) => (location.hash = to(target.value));
  return h(
    "select",
    { "aria-label": "Go to", onchange },
    !here && h("option", { value: 1 }, "Start"),
    outline.map((one) => h("option", { value: one.part, selected: one === here }, whereabouts(one))),
  );
}

function unreadable({ hidden }) {
  return hidden
    ? empty("This document is forgotten", "No search finds it. Bring it back to read it.")
    : empty("This document has expired", "No search finds it. `memo add FILE` adds it again.");
}

export async function reader(root, { id = "", part, q, raw }) {
  const wanted = Math.min(parseInt(part) || 1, 2 ** 31);
  const one = await api("document", { id, part: Math.max(1, wanted), query: q, raw: Boolean(raw) });
  document.title = `${one.title} · Memo`;
  const head = h("div.heading", h("div", h("h1", one.title), facts(one)), h("div.row", hider(one, redraw)));
  if (!one.content.length) return fill(root, head, unreadable(one));
  const [first, last] = [one.content[0].part, one.content.at(-1).part];
  const to = (number) => link("document", { id, part: number, q, raw });
  const section = (each) =>
    h(
      "section.card.document-part",
      { tabindex: -1, "data-step": true, "aria-current": part && each.part === wanted && "true" },
      h("div.meta", h("b", whereabouts(each)), h("a.end", { href: to(each.part) }, `Part ${each.part}`)),
      h("div.prose", built(each.body)),
    );
  // Every sheet but the last is full, so the one before begins that many parts earlier.
  const pager = () => [
    h("span.muted.small.end", `Parts ${first}–${last} of ${one.parts}`),
    first > 1 && h("a.button", { href: to(first - one.sheet) }, "Earlier parts"),
    last < one.parts && h("a.button", { href: to(last + 1) }, "Later parts"),
  ];
  const otherForm = link("document", { id, part, q, raw: !raw && 1 });
  const paged = first > 1 || last < one.parts;
  fill(
    root,
    head,
    h(
      "div.row.toolbar.pager",
      one.outline.length > 1 && contents(one.outline, wanted, to),
      one.markdown && h("a.small", { href: otherForm }, raw ? "Show formatted" : "Show raw"),
      paged && pager(),
    ),
    one.content.map(section),
    paged && h("div.row", pager()),
  );
  const current = root.querySelector(".document-part[aria-current]");
  if (current && !returning()) {
    current.focus({ preventScroll: true });
    if (wanted > first) current.scrollIntoView();
  }
}

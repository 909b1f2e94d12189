// Every project with its folders, and where those that are gone seem to have moved.

import { api } from "./api.js";
import { fill, h } from "./dom.js";
import { badge, count, day, empty, folder, heading, number, toast } from "./parts.js";
import { relinker } from "./relink.js";
import { link } from "./route.js";

function proposal({ old, new: to, reason }) {
  const { start, question } = relinker([old], { to });
  return h(
    "article.card.relink",
    h(
      "dl.facts",
      [h("dt", "From"), h("dd", h("code", old))],
      [h("dt", "To"), h("dd", h("code", to))],
      [h("dt", "Because"), h("dd", reason)],
    ),
    start,
    question,
  );
}

function card(
  { path, current, folders, sessions, notes, documents, time },
  { relinks, globalNotes },
) {
  const place = (one) => h("li", one.path, one.gone && [" ", h("i", "gone")]);
  const [first, ...others] = folders;
  const to = (view, label, more) => h("a", { href: link(view, { ...more, project: path }) }, label);
  const label = relinks.some(({ old }) => old === path) ? "Relink elsewhere…" : undefined;
  const { start, question } = relinker(
    folders.map((one) => one.path),
    { label },
  );
  return h(
    "article.card.project",
    h(
      "div.row",
      h("h3", h("a", { href: link("search", { project: path }), "data-step": true }, folder(path))),
      current && badge("started here", "accent"),
      first.gone && badge("folder gone", "warn"),
      h(
        "div.meta.end",
        sessions
          ? to("timeline", count(sessions, "session"), { days: "all" })
          : h("span", "No sessions"),
        // Notes shows the global ones in every project.
        (notes || globalNotes) &&
          to("notes", [count(notes, "note"), globalNotes && ` + ${number(globalNotes)} global`]),
        documents && to("documents", count(documents, "document")),
        time && h("span", `last on ${day(time)}`),
      ),
    ),
    h("div.row.path", h("p.muted.small", path), start),
    others.length &&
      h(
        "details.more",
        h("summary", count(others.length, "other folder")),
        h("ul.muted.small", others.map(place)),
      ),
    question,
  );
}

function listing({ projects, relinks, globalNotes }) {
  if (!projects.length)
    return empty("No project yet", "Run `memo setup` to connect your coding agents.");
  // Inner folders first, since relinking a folder takes along those within it.
  const proposed = relinks.toSorted((a, b) => (a.old < b.old ? 1 : -1));
  return [
    proposed.length && [h("h2.label", "Proposed relinks"), proposed.map(proposal)],
    h("h2.label", count(projects.length, "project")),
    projects.map((one) => card(one, { relinks, globalNotes })),
  ];
}

export async function projects(root) {
  const list = h("div", h("p.muted", "Looking at the folders…"));
  const load = async () => fill(list, listing(await api("projects")));
  fill(root, heading("Projects", "The clones and worktrees of a repository count as one."), list);
  await load();
  root.addEventListener("polled", ({ detail }) => {
    // What the person has opened stays as it is.
    if (detail.changed && !list.querySelector("[open], .confirm:not([hidden]), :focus"))
      load().catch((error) => toast(error.message));
  });
}

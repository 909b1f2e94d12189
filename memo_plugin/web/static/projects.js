// Every project with its folders, and where those that are gone seem to have moved.

import { api } from "./api.js";
import { fill, h } from "./dom.js";
import { attempt, badge, count, day, empty, folder, heading, sentence, toast } from "./parts.js";
import { keep, link, project, redraw } from "./route.js";
import { poll } from "./watch.js";

function proposal({ old, new: to, reason }) {
  const relink = attempt(async () => {
    const { sessions, notes } = await api("relink", { old, new: to });
    await poll();
    if (project() === old) keep({ project: to });
    toast(`Moved ${count(sessions, "session")} and ${count(notes, "note")} to ${to}.`);
    redraw();
  });
  const start = h("button", { onclick: () => ask(true), "data-step": true }, "Relink…");
  const cancel = h("button", { onclick: () => ask(false) }, "Cancel");
  const question = h(
    "div.confirm",
    { hidden: true },
    h(
      "p",
      "The sessions, notes and documents of the old folder, and of the folders within it, will ",
      "belong to the new one. They cannot be told from its own afterwards. No file is moved.",
    ),
    h("div.row", h("button.primary", { onclick: relink }, "Relink"), cancel),
  );
  function ask(open) {
    [start.hidden, question.hidden] = [open, !open];
    (open ? cancel : start).focus();
  }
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

function card({ path, current, folders, sessions, notes, time }) {
  const place = (one) => h("li", one.path, one.gone && [" ", h("i", "gone")]);
  const [first, ...others] = folders;
  return h(
    "article.card.project",
    h(
      "div.row",
      h("h3", h("a", { href: link("search", { project: path }), "data-step": true }, folder(path))),
      current && badge("started here", "accent"),
      first.gone && badge("folder gone", "warn"),
      h(
        "div.meta.end",
        h("span", count(sessions, "session")),
        notes && h("a", { href: link("notes", { project: path }) }, count(notes, "note")),
        time && h("span", `last on ${day(time)}`),
      ),
    ),
    h("p.muted.small", path),
    others.length &&
      h(
        "details.more",
        h("summary", count(others.length, "other folder")),
        h("ul.muted.small", others.map(place)),
      ),
  );
}

function listing({ projects, relinks }) {
  if (!projects.length)
    return empty("No project yet", "Run `memo setup` to connect your coding agents.");
  const unplaced = projects.some(
    ({ path, folders }) => folders[0].gone && !relinks.some(({ old }) => old === path),
  );
  // Inner folders first, since relinking a folder takes along those within it.
  const proposed = relinks.toSorted((a, b) => (a.old < b.old ? 1 : -1));
  return [
    proposed.length && [h("h2.label", "Proposed relinks"), proposed.map(proposal)],
    h("h2.label", count(projects.length, "project")),
    projects.map(card),
    unplaced &&
      h("p.muted.small", sentence("If a folder that is gone has moved: `memo relink OLD NEW`.")),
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

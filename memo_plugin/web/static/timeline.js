// The work of a period by branch: what landed, what is open and what is not in the branch.

import { api } from "./api.js";
import { fill, h } from "./dom.js";
import { FATES, axis, fateOf, lane, scale, swatch } from "./lanes.js";
import { caveats, count, day, empty, failure, folder, heading, more, number } from "./parts.js";
import { USUAL, period } from "./period.js";
import { keep, project, state } from "./route.js";

/** How many branches of a project are drawn at first, and up to how many sessions they start open. */
const [PAGE, FEW] = [60, 15];
const ABOUT = "What was done on each branch, and what became of it.";

function summary({ sessions, checkedOut }) {
  const commits = new Set(sessions.flatMap((one) => one.commits ?? []).map((one) => one.subject));
  return h(
    "p.muted.small",
    count(sessions.length, "session"),
    commits.size && `, ${count(commits.size, "commit")}`,
    ".",
    sessions.some((one) => one.state) && [
      " Judged by ",
      h("code", checkedOut ?? "HEAD"),
      " as it is today.",
    ],
  );
}

export async function timeline(root, params) {
  let asked = { days: params.days, since: params.since, until: params.until };
  let [show, limit] = [Object.hasOwn(FATES, params.show) && params.show, Number(params.n) || PAGE];
  let reply, known;
  const chooser = period((chosen) => (([asked, limit] = [chosen, PAGE]), load()));
  const list = h("div.results", h("p.muted", "Comparing the sessions with the branch…"));
  const about = h("span", ABOUT);
  const offer = h("button", { hidden: true, onclick: load }, "Show new work");
  const fates = Object.keys(FATES).map((name) =>
    h("button", { value: name, onclick: () => ((show = show !== name && name), draw()) }),
  );
  const legend = h(
    "div.row.fates",
    { role: "group", "aria-label": "Show only", hidden: true },
    fates,
  );

  function record() {
    const days = asked.days !== USUAL && asked.days;
    if (root.isConnected) keep({ ...asked, days, show, n: limit > PAGE && limit });
  }

  const chosen = (sessions) => sessions.filter((one) => !show || fateOf(one) === show);

  function card(work, open) {
    const branches = [...Map.groupBy(chosen(work.sessions), (one) => one.branch)];
    const setting = { project: work.project, scale: scale(reply.since, reply.until), open };
    const rest = branches.length - limit;
    return h(
      "section.card.lanes",
      h("h2", { title: work.project }, work.project ? folder(work.project) : "No project"),
      summary(work),
      axis(setting.scale),
      branches.slice(0, limit).map(([branch, sessions]) => lane(branch, sessions, setting)),
      rest > 0 &&
        more(`Show more branches (${number(rest)} left)`, () => ((limit += PAGE), draw())),
    );
  }

  function nothing() {
    if (!reply.days)
      return empty(
        "No sessions yet",
        "Choose another project, or run `memo setup` to connect your coding agents.",
      );
    if (reply.idle) return empty("No work in this period", reply.idle);
    return empty(
      "No such work in this period",
      `Press ${FATES[show].label} again to see the rest.`,
    );
  }

  function draw() {
    const all = reply.projects.flatMap((one) => one.sessions);
    for (const button of fates) {
      const { value } = button;
      const total = all.filter((one) => fateOf(one) === value).length;
      fill(button, swatch(value), `${FATES[value].label} `, h("b", number(total)));
      button.setAttribute("aria-pressed", value === show);
    }
    legend.hidden = !all.length;
    const shown = reply.projects.filter((one) => chosen(one.sessions).length);
    const cards = shown.map((one) => card(one, chosen(all).length <= FEW));
    const isLatest = all.length && !reply.days.after && reply.until < Date.now();
    const last = isLatest && all.reduce((most, one) => Math.max(most, one.ended), 0);
    fill(about, last ? `The last work was on ${day(last)}.` : ABOUT);
    fill(list, caveats(reply), cards.length ? cards : nothing());
    record();
  }

  /** Gives nothing if another period was chosen meanwhile. */
  async function read() {
    const mine = asked;
    const { days = USUAL, since, until } = mine;
    const body = { project: project(), since, until, days: days === "all" ? 0 : Number(days) };
    list.setAttribute("aria-busy", "true");
    const outcome = await api("timeline", body).then(
      (found) => ({ found }),
      (error) => ({ error }),
    );
    if (mine === asked) list.removeAttribute("aria-busy");
    return mine === asked && outcome;
  }

  async function load() {
    record();
    known = state.messages;
    const { found, error } = await read();
    if (!found && !error) return;
    [reply, offer.hidden, legend.hidden] = [found, true, true];
    chooser.show(asked, found?.days);
    root.classList.toggle("failed", Boolean(error));
    if (error) fill(list, failure(error));
    else draw();
  }

  root.classList.add("broad");
  fill(root, heading("Timeline", about, offer), chooser.element, legend, list);
  // What someone may be reading stays as it is.
  root.addEventListener("polled", () => {
    if (state.messages === known) return;
    if (reply?.projects.length) offer.hidden = false;
    else load();
  });
  await load();
}

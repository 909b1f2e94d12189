// A project's work in a period: a lane for each branch, which opens to its sessions and commits.

import { h } from "./dom.js";
import { landing } from "./hits.js";
import { badge, count, day, host, titled } from "./parts.js";
import { link } from "./route.js";

/** What may have become of a session's lines, in the order in which it is counted. */
export const FATES = {
  landed: { label: "Landed", states: ["kept"] },
  partly: { label: "Partly landed", states: ["partly"] },
  open: { label: "Open", states: ["open"] },
  abandoned: { label: "Not in the branch", states: ["never", "removed"] },
  unknown: { label: "No verdict", states: [null] },
};
export const fateOf = ({ state }) =>
  Object.keys(FATES).find((name) => FATES[name].states.includes(state));
export const swatch = (fate) => h(`i.fate.fate-${fate}`);

const DAY = 86_400_000;
const [MOST_TICKS, MOST_ROWS, FEW_COMMITS] = [8, 5, 4];
/** About how much of a track the shortest mark takes. */
const MARK_SHARE = 0.014;
const percent = (share) => `${(100 * share).toFixed(3)}%`;

/** Where a time lies in a period, and the midnights that are marked on it. */
export function scale(since, until) {
  const days = Math.round((until - since) / DAY);
  const fewest = Math.ceil(days / MOST_TICKS);
  const stride = fewest > 4 ? 7 * Math.ceil(fewest / 7) : fewest;
  const ticks = Array.from({ length: Math.ceil(days / stride) }, (_, at) =>
    new Date(since).setDate(new Date(since).getDate() + at * stride),
  );
  const parts =
    days > 365 ? { month: "short", year: "numeric" } : { month: "short", day: "numeric" };
  const label = (time) => new Date(time).toLocaleDateString("en", parts);
  return { at: (time) => (time - since) / (until - since), ticks, label, step: stride / days };
}

export function axis({ at, ticks, label }) {
  function tick(time) {
    const element = h("span", label(time));
    element.style.left = percent(at(time));
    return element;
  }
  const fitting = ticks.filter((time) => at(time) < 0.9);
  return h("div.axis", { "aria-hidden": "true" }, h("div", fitting.map(tick)));
}

const opened = ({ sessionId }, project) => link("session", { id: sessionId, project });

function mark(work, project, { at }) {
  const title = `${titled(work)}\n${day(work.ended)}: ${FATES[fateOf(work)].label}`;
  // The list below is the way for a keyboard.
  const attributes = { href: opened(work, project), title, tabindex: -1 };
  const element = h(`a.fate.fate-${fateOf(work)}`, attributes);
  element.style.setProperty("--from", percent(at(work.began)));
  element.style.width = percent(at(work.ended) - at(work.began));
  return element;
}

/** Marks that would cover one another go into further rows, as long as there are rows. */
function track(sessions, project, scale) {
  const ends = [];
  function placed(work) {
    const [from, to] = [scale.at(work.began), scale.at(work.ended)];
    const free = ends.findIndex((end) => end <= from);
    const spare = ends.length < MOST_ROWS ? ends.length : ends.indexOf(Math.min(...ends));
    const row = free < 0 ? spare : free;
    ends[row] = Math.max(to, from + MARK_SHARE, ends[row] ?? 0);
    const element = mark(work, project, scale);
    element.style.setProperty("--row", row);
    return element;
  }
  const marks = sessions.toSorted((a, b) => a.began - b.began).map(placed);
  const element = h("span.track", { "aria-hidden": "true" }, marks);
  element.style.setProperty("--rows", ends.length);
  element.style.setProperty("--step", percent(scale.step));
  return element;
}

function commits(made, project) {
  const row = ({ commit, subject }) =>
    h(
      "li",
      commit && project
        ? h(
            "a",
            { href: link("commit", { id: commit, project }) },
            h("code", commit.slice(0, 7)),
            " ",
            subject,
          )
        : subject,
    );
  const list = h("ul.made", made.map(row));
  if (made.length <= FEW_COMMITS) return list;
  return h("details.more", h("summary", count(made.length, "commit")), list);
}

function session(work, project) {
  const [began, ended] = [day(work.began), day(work.ended)];
  return h(
    "li.worked",
    swatch(fateOf(work)),
    h("a.title", { href: opened(work, project), "data-step": true }, titled(work)),
    h(
      "div.meta",
      work.open ? badge("open", "blue") : work.landed && landing(work.landed, project),
      h("span", began === ended ? ended : `${began} to ${ended}`),
      host(work.host),
      work.member && h("span", work.member),
      h("span", work.files ? `edited ${count(work.files, "file")}` : "no edits"),
    ),
    work.commits && commits(work.commits, project),
    work.failing &&
      h(
        "p.failing.small",
        h("span", "Left failing"),
        h("code", { title: work.failing }, work.failing),
      ),
  );
}

/** `sessions` are the newest first, and are listed as they happened. */
export function lane(branch, sessions, { project, scale, open }) {
  const fates = Object.entries(FATES).flatMap(([name, { label }]) => {
    const total = sessions.filter((one) => fateOf(one) === name).length;
    return total ? `${total} ${label.toLowerCase()}` : [];
  });
  return h(
    "details.lane",
    { open },
    h(
      "summary",
      { "data-step": true },
      h(branch ? "span.name" : "span.name.muted", { title: branch }, branch ?? "No branch"),
      h(
        "span.muted.total",
        { title: fates.join(", "), "aria-label": fates.join(", ") },
        String(sessions.length),
      ),
      track(sessions, project, scale),
    ),
    h(
      "ol",
      sessions.toReversed().map((one) => session(one, project)),
    ),
  );
}

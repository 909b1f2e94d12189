// What the memory holds, and whether it is well.

import { api } from "./api.js";
import { chart } from "./chart.js";
import { fill, h } from "./dom.js";
import {
  badge,
  count,
  empty,
  folder,
  heading,
  moment,
  notice,
  number,
  panel,
  sentence,
} from "./parts.js";
import { ALL, project, returning, state } from "./route.js";
import { reading } from "./watch.js";

const TONES = { fault: "bad", notice: "warn", ok: "accent" };

function size(bytes) {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${(bytes / 1000 ** power).toFixed(power ? 1 : 0)} ${["B", "kB", "MB", "GB"][power]}`;
}

function holdings(stats) {
  const figure = (value, label) => h("div.card", h("b", value), h("span.muted", label));
  const { bytes, pending, segments } = stats.index;
  return [
    h("h2.label", "In all projects"),
    h(
      "div.figures",
      figure(number(stats.sessions), stats.sessions === 1 ? "session" : "sessions"),
      figure(number(stats.messages), stats.messages === 1 ? "message" : "messages"),
      figure(number(stats.notes), stats.notes === 1 ? "current note" : "current notes"),
      figure(number(stats.documents ?? 0), stats.documents === 1 ? "document" : "documents"),
      figure(
        size(bytes),
        pending
          ? `index, ${number(pending)} messages behind`
          : `index, in ${count(segments, "segment")}`,
      ),
    ),
    panel(
      `Activity in ${project() === ALL ? "all projects" : folder(project())}`,
      stats.activity.length
        ? chart(stats.activity)
        : empty(
            "No sessions yet",
            "Choose another project, or run `memo setup` to connect your coding agents.",
          ),
    ),
  ];
}

function served(counts) {
  const row = (cell, ...values) =>
    h(
      "tr",
      values.map((value) => h(cell, value)),
    );
  const rows = Object.entries(counts).map(([name, { calls, chars }]) =>
    row("td", h("code", name), number(calls), number(chars)),
  );
  return panel(
    "Served",
    rows.length
      ? [
          h("p.muted.small", "What Memo has answered to agents, to commands and to this page."),
          h("table.served", row("th", "Tool or hook", "Calls", "Characters"), rows),
        ]
      : h("p.muted", "Nothing has been asked of Memo yet."),
  );
}

function team({ team: name, member, leaving, projects = [], synced, problem }) {
  const shared = ({ path, sessions, withdrawing }) =>
    h(
      "div",
      { title: path },
      `${folder(path)}: ${withdrawing ? "withdrawing" : sessions ? "notes and sessions" : "notes"}`,
    );
  return panel(
    "Team",
    name &&
      h(
        "dl.facts",
        [h("dt", "You"), h("dd", `${member} of ${name}${leaving ? ", leaving" : ""}`)],
        [h("dt", "Shared"), h("dd", projects.length ? projects.map(shared) : "No project")],
        [h("dt", "Last synced"), h("dd", synced ? moment(synced) : "Never")],
      ),
    problem && notice(problem),
  );
}

function standing({ running, problems }) {
  if (state.paused) return "Paused. What is said until you resume is never read.";
  if (running) return "Reading what is new in the hosts’ logs…";
  if (problems.length) return "The last sync left something out.";
  return "Up to date. New sessions are read while this page is open.";
}

function progress() {
  if (state.lost) return notice("Not connected, so nothing new is read or shown here.", "bad");
  if (!state.sync) return h("p.muted", "This page reads no host’s logs.");
  const { running, done, total, problems } = state.sync;
  return [
    running &&
      h("progress", { "aria-label": "Sync", max: total || null, value: total ? done : null }),
    h("p.muted", standing(state.sync)),
    problems.map((text) => notice(text)),
  ];
}

function finding({ level, subject, text, mend }) {
  return h(
    "li",
    h("span", badge(level, TONES[level])),
    h("b", subject),
    h("span", sentence(text), mend && h("span.muted", " ", sentence(mend))),
  );
}

const isForSync = ({ mend }) => mend?.includes("`memo sync`");

/** What a sync mends is outdated once one runs. Its progress stands there until the next check. */
function checkup(findings, outdated, open) {
  const holding = outdated ? findings.filter((one) => !isForSync(one)) : findings;
  const at = (level) => holding.filter((one) => one.level === level).map(finding);
  const text = state.sync?.running ? `${reading()}. Checked again at the end.` : "Checking again…";
  const waiting = outdated ? [finding({ level: "waiting", subject: "logs and index", text })] : [];
  const [amiss, fine] = [[...at("fault"), ...waiting, ...at("notice")], at("ok")];
  return [
    amiss.length ? h("ul.findings", amiss) : h("p.muted", "Nothing needs mending."),
    fine.length &&
      h(
        "details.more",
        { open },
        h("summary", `${count(fine.length, "check")} passed`),
        h("ul.findings", fine),
      ),
  ];
}

/** Runs `job` one at a time, and once more if it was asked for meanwhile. */
function refresher(place, job) {
  let last = Promise.resolve();
  let waiting = false;
  return () => {
    if (waiting) return last;
    waiting = true;
    return (last = last
      .then(() => ((waiting = false), job()))
      .catch((error) => fill(place, notice(error.message, "bad"))));
  };
}

export async function overview(root) {
  const [held, sync, shared, doctor, used] = Array.from({ length: 5 }, () => h("div"));
  const load = refresher(held, async () => {
    const stats = await api("overview", { project: project() });
    fill(held, holdings(stats));
    fill(shared, stats.team && team(stats.team));
    fill(used, served(stats.served));
  });
  let [findings, outdated] = [null, state.sync?.running];
  function drawHealth() {
    const { open } = doctor.querySelector("details") ?? {};
    const focused = doctor.contains(document.activeElement);
    if (state.lost) fill(doctor, h("p.muted", "Unknown until Memo answers again."));
    else if (findings || outdated) fill(doctor, checkup(findings ?? [], outdated, open));
    else fill(doctor, h("p.muted", "Checking…"));
    if (focused) doctor.querySelector("summary")?.focus({ preventScroll: true });
  }
  const check = refresher(doctor, async () => {
    const during = state.sync?.running;
    ({ findings } = await api("doctor"));
    outdated = during || state.sync?.running;
    drawHealth();
  });
  function syncNow() {
    if (!state.lost) fill(sync, h("p.muted", "Looking for what is new…"));
    dispatchEvent(new Event("sync"));
  }
  root.addEventListener("polled", ({ detail: { changed, synced } }) => {
    fill(sync, progress());
    if (changed || synced || shared.hasChildNodes()) load();
    if (state.sync?.running) {
      outdated = true;
      drawHealth();
    } else if (synced || changed || outdated) check(); // it reads the whole archive
  });
  root.addEventListener("connection", () => {
    fill(sync, progress());
    findings = null;
    drawHealth();
    if (!state.lost) (load(), check());
  });
  fill(sync, progress());
  drawHealth();
  await load();
  fill(
    root,
    heading(
      "Overview",
      `Memo ${state.version}`,
      state.sync && h("button", { onclick: syncNow }, "Sync now"),
    ),
    held,
    panel("Sync", sync),
    shared,
    panel("Health", doctor),
    used,
  );
  const checked = check();
  // The place to return to may lie below the findings.
  if (returning()) await checked;
}

// What the memory holds, and whether it is well.

import { api } from "./api.js";
import { chart } from "./chart.js";
import { fill, h } from "./dom.js";
import { badge, count, empty, folder, heading, notice, number, panel, sentence } from "./parts.js";
import { ALL, project, state } from "./route.js";

const TONES = { fault: "bad", notice: "warn", ok: "accent" };

function size(bytes) {
  const power = Math.min(3, Math.floor(Math.log10(Math.max(1, bytes)) / 3));
  return `${(bytes / 1000 ** power).toFixed(power ? 1 : 0)} ${["B", "kB", "MB", "GB"][power]}`;
}

function holdings(stats) {
  const figure = (value, label) => h("div.card", h("b", value), h("span.muted", label));
  const { bytes, pending, segments } = stats.index;
  return [
    h(
      "div.figures",
      figure(number(stats.sessions), "sessions in all"),
      figure(number(stats.messages), "messages"),
      figure(number(stats.notes), stats.notes === 1 ? "current note" : "current notes"),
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

function progress() {
  if (!state.sync) return h("p.muted", "This page reads no host’s logs.");
  const { running, done, total, problems } = state.sync;
  return [
    running &&
      h("progress", { "aria-label": "Sync", max: total || null, value: total ? done : null }),
    h(
      "p.muted",
      running
        ? "Reading what is new in the hosts’ logs…"
        : problems.length
          ? "The last sync left something out."
          : "Up to date. New sessions are read while this page is open.",
    ),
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

function checkup(findings) {
  const at = (level) => findings.filter((one) => one.level === level).map(finding);
  const [amiss, fine] = [[...at("fault"), ...at("notice")], at("ok")];
  return [
    amiss.length ? h("ul.findings", amiss) : h("p.muted", "Nothing needs mending."),
    h(
      "details.more",
      h("summary", `${count(fine.length, "check")} passed`),
      h("ul.findings", fine),
    ),
  ];
}

export async function overview(root) {
  const [held, sync, doctor] = [
    h("div"),
    h("div", progress()),
    h("div", h("p.muted", "Checking…")),
  ];
  const load = async () => fill(held, holdings(await api("overview", { project: project() })));
  const check = async () => fill(doctor, checkup((await api("doctor")).findings));
  const told = (place) => (error) => fill(place, notice(error.message, "bad"));
  const now =
    state.sync && h("button", { onclick: () => dispatchEvent(new Event("sync")) }, "Sync now");
  let running = state.sync?.running;
  root.addEventListener("polled", ({ detail }) => {
    fill(sync, progress());
    if (detail.grew) load().catch(told(held));
    if (running && !state.sync.running) check().catch(told(doctor));
    running = state.sync?.running;
  });
  await load();
  fill(
    root,
    heading("Overview", `Memo ${state.version}`, now),
    held,
    panel("Sync", sync),
    panel("Health", doctor),
  );
  await check().catch(told(doctor));
}

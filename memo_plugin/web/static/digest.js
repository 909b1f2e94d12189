// What a session set out to do and where it stopped.

import { built, h } from "./dom.js";
import { landing } from "./hits.js";
import { fileLink } from "./messages.js";
import { attempt, number, sessionLink, toast } from "./parts.js";

export function digest(found, sessionId) {
  const { goal, outcome, branch, files, commits, failures, resume, counts = {} } = found;
  const at = (seq, ...content) => h("a", { href: sessionLink({ sessionId, seq }) }, content);
  const rest = (name) =>
    counts[name] > found[name].length &&
    h("p.muted", `${number(found[name].length)} of ${number(counts[name])}. All are shown below.`);
  const commit = ({ commit, subject, seq }) =>
    h("p", commit && [h("code", commit.slice(0, 8)), " "], at(seq, subject));
  const failure = ({ command, text, seq }) =>
    h("div", at(seq, h("code.clamped", command)), text && h("pre.failure", text));
  const copy = attempt(async () => {
    await navigator.clipboard.writeText(resume);
    toast("The command is copied.");
  });
  const rows = {
    Goal: goal,
    Outcome: outcome.length && built(outcome),
    Branch: branch && h("code", branch),
    Landed: found.landed && landing(found.landed, found.filesIn),
    Files: files.length && [
      h(
        "div.files",
        files.map((path) => fileLink(path, found.filesIn)),
      ),
      rest("files"),
    ],
    Commits: commits.length && [commits.map(commit), rest("commits")],
    "Open failures": failures.length && [failures.map(failure), rest("failures")],
    Resume: resume && [h("code", resume), " ", h("button.quiet", { onclick: copy }, "Copy")],
  };
  return h(
    "dl.card.digest",
    { "aria-label": "Digest" },
    Object.entries(rows).map(([name, value]) => value && [h("dt", name), h("dd", value)]),
  );
}

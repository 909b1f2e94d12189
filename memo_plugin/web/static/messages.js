// The rows of a conversation: what was said, run and edited.

import { built, fill, h } from "./dom.js";
import { attempt, badge, count, moment, sessionLink, speaker } from "./parts.js";
import { link } from "./route.js";

/** A path outside the project, or in one that is not on this machine, has no view to open. */
export function fileLink(path, project) {
  const opens = project && !/^([\\/]|[A-Za-z]:)/.test(path);
  return opens ? h("a.path", { href: link("file", { path, project }) }, path) : h("span.path", path);
}

function status({ status, exit }) {
  if (status === "passed") return badge("passed", "accent");
  if (status === "failed") return badge(exit ? `exit ${exit}` : "failed behind a pipe", "bad");
  return null;
}

function fixed({ seq, commands, files }, { id, filesIn }) {
  return h(
    "div.fix",
    h("a", { href: sessionLink({ sessionId: id, seq }) }, "Passed later"),
    files.length + commands.length > 0 && h("span.muted", "after"),
    files.map((path) => fileLink(path, filesIn)),
    commands.map((command) => h("code.clamped", { title: command }, command)),
  );
}

/** `view` has the session, the link's inputs, the set of `raw` seqs, `save` and `unfold`. */
export function message(one, view) {
  const { seq, role, run } = one;
  const body = h("div.prose");
  const failure = run?.failure && h("pre.failure");
  const toggle = h("button.quiet", { onclick: flip, title: "The text as it is stored" }, "Raw");
  function draw() {
    toggle.setAttribute("aria-pressed", view.raw.has(seq));
    fill(body, view.raw.has(seq) ? h("pre.raw", one.text) : built(one.body));
    if (!failure) return;
    fill(failure, view.raw.has(seq) ? run.failure : run.marked ? built(run.marked) : run.telling);
  }
  function flip() {
    if (!view.raw.delete(seq)) view.raw.add(seq);
    draw();
    view.save();
  }
  draw();
  const href = sessionLink({ sessionId: view.id, seq }, view.q);
  const unfold = attempt(() => view.unfold(seq));
  return h(
    `article.message.${role}${one.rewound ? ".rewound" : ""}`,
    { tabindex: -1, "data-step": true, "aria-current": seq === view.target && "true" },
    h(
      "div.meta",
      h("b", speaker(role, view.session)),
      h("a.muted", { href, title: "Link to this message" }, moment(one.time)),
      one.rewound && h("span", { title: "It was taken back" }, badge("rewound", "warn")),
      run && status(run),
      toggle,
    ),
    body,
    failure,
    run?.fix && fixed(run.fix, view),
    one.more && h("button", { onclick: unfold }, `Show ${count(one.more, "more character")}`),
  );
}

export const edit = ({ path, times }, { filesIn }) =>
  h(
    "p.edit",
    h("span.muted", "Edited "),
    fileLink(path, filesIn),
    times > 1 && h("span.muted", ` ${times} times`),
  );

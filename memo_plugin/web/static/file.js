// A file's source, with the session or the commit that wrote each run of lines beside it.

import { api } from "./api.js";
import { built, fill, h } from "./dom.js";
import {
  attempt,
  badge,
  caveats,
  count,
  empty,
  failure,
  folder,
  heading,
  host,
  notice,
  number,
  sentence,
  sessionLink,
  titled,
} from "./parts.js";
import { ALL, keep, link, project, redraw, returning, state } from "./route.js";

const BASES = {
  line: ["wrote it", "An edit of this session holds these lines."],
  lines: ["made the commit", "It wrote other lines of this commit, and made one with its subject."],
  commit: ["made the commit", "It made this commit, but none of its edits holds these lines."],
  subject: ["same subject", "It made a commit with this subject at the same time."],
};

const commit = (origin) => h("code", { title: origin.subject }, origin.commit.slice(0, 7));

function basis(name) {
  const [label, title] = BASES[name];
  return h(`span.badge.${name === "line" ? "accent" : "plain"}`, { title }, label);
}

/** The session, else the commit, else nothing. */
function origin(run) {
  const { session } = run;
  if (session) {
    const title = titled(session);
    return [
      h("a.named", { href: sessionLink(session), title, "data-step": true }, title),
      h(
        "div.meta",
        h("span", session.date),
        session.member && badge(session.member),
        basis(run.basis),
        run.commit && commit(run),
      ),
    ];
  }
  return (
    run.commit && [
      h("span.named.muted", { title: run.subject }, run.subject),
      h("div.meta", h("span", run.date), commit(run)),
    ]
  );
}

/** An empty line says nothing of its own, so it does not break the run that it stands in. */
function joined(runs, isEmpty) {
  const key = ({ commit, basis, session }) =>
    [commit, basis, session?.sessionId, session?.seq].join();
  const found = [];
  for (const run of runs) {
    const before = found.at(-1);
    if (before && (isEmpty(run) || key(before) === key(run))) before.last = run.last;
    else found.push({ ...run });
  }
  return found;
}

function summary(runs, total) {
  const traced = runs.filter(({ session }) => session);
  const lines = traced.reduce((sum, { first, last }) => sum + last - first + 1, 0);
  const sessions = new Set(traced.map(({ session }) => session.sessionId)).size;
  return sessions
    ? `${number(lines)} of ${count(total, "line")} lead to ${count(sessions, "session")}.`
    : `${count(total, "line")}, and none leads to a remembered session.`;
}

/** What `memo why` says of a line. */
function reason(found) {
  const passage = (hit) =>
    h(
      "div",
      h(
        "div.meta",
        h("a", { href: sessionLink(hit) }, titled(hit)),
        host(hit.host),
        h("span", hit.date),
        hit.member && badge(hit.member),
      ),
      h("p", built(hit.marked)),
    );
  return [
    found.commit && h("div.meta", commit(found), h("span", found.subject), h("span", found.date)),
    found.sessions.map(passage),
    found.hedges.map((text) => h("p.muted", sentence(`${text}.`))),
  ];
}

function form(path) {
  const input = h("input", {
    type: "search",
    value: path,
    "aria-label": "File",
    placeholder: "A file, such as shop/tax.py or shop/tax.py:12",
    spellcheck: "false",
  });
  function onsubmit(event) {
    event.preventDefault();
    const next = link("file", placeOf({ path: input.value.trim() }));
    if (next === location.hash) redraw();
    else location.hash = next;
  }
  return h("form.row.toolbar", { onsubmit }, input, h("button.primary", "Open file"));
}

/** A path may carry its line, as compilers and Memo itself print it. */
function placeOf({ path = "", line }) {
  const [, bare, given] = path.match(/^(.*?)(?::(\d+)(?::\d+)?)?$/s);
  return line ? { path, line: Number(line) } : { path: bare, line: given && Number(given) };
}

async function show(body, ask, line) {
  const tracing = ask("file-origins").catch((error) => ({ error }));
  const { path, lines } = await ask("file");
  if (!lines.length) return fill(body, empty("This file is empty", `\`${path}\` has no lines.`));
  const rows = lines.map((nodes, at) =>
    h(
      "div.line",
      h("a.number", {
        href: link("file", { path, line: at + 1 }),
        tabindex: -1,
        "data-line": at + 1,
        "aria-label": `Why line ${at + 1}`,
      }),
      h("span.text", built(nodes)),
    ),
  );
  const section = (run) =>
    h(
      run.session ? "section.run.traced" : "section.run",
      h("div.origin", h("div", origin(run))),
      h("div.lines", rows.slice(run.first - 1, run.last)),
    );
  let why;
  async function choose(at) {
    why?.previousSibling.removeAttribute("aria-current");
    why?.remove();
    const card = (why = h("div.why", h("p.muted", "Looking for the reason…")));
    rows[at - 1].setAttribute("aria-current", "true");
    rows[at - 1].after(card);
    fill(
      card,
      await ask("line-origin", { line: at }).then(reason, (error) => notice(error.message)),
    );
  }
  function onclick(event) {
    const at = Number(event.target.dataset.line);
    if (!at || event.ctrlKey || event.metaKey) return;
    keep({ path, line: at });
    attempt(() => choose(at))(event);
  }
  const source = h("div.card.source", { onclick }, section({ first: 1, last: rows.length }));
  const [status, notices] = [h("span", "Tracing the lines…"), h("div")];
  const chosen = rows[line - 1];
  const reveal = () => chosen && !returning() && chosen.scrollIntoView({ block: "center" });
  fill(
    body,
    h(
      "p.meta.traces",
      status,
      h("span", "A line's number shows why it is there."),
      h("a.end", { href: link("impact", { path }) }, "Who uses this file"),
    ),
    line > 0 &&
      !chosen &&
      notice(`The file has ${count(rows.length, "line")}, and so no line ${line}.`),
    notices,
    source,
  );
  reveal();
  const traced = await tracing;
  if (!body.isConnected) return;
  // The two replies come from two readings of the file.
  const problem =
    traced.error?.message ??
    (traced.runs.at(-1)?.last !== rows.length &&
      "The file changed while it was read. Open it again.");
  if (problem) return (fill(status), fill(notices, notice(problem)));
  const isEmpty = ({ first, last }) =>
    rows.slice(first - 1, last).every((row) => !row.textContent.trim());
  // The lines move apart to make room for their origins, and the one being read must stay put.
  const anchor = rows.find(
    (row) => row.getBoundingClientRect().top > (scrollY ? innerHeight / 2 : Infinity),
  );
  const [top, explained] = [anchor?.getBoundingClientRect().top, why?.previousSibling];
  fill(source, joined(traced.runs, isEmpty).map(section));
  explained?.after(why);
  fill(status, summary(traced.runs, rows.length));
  fill(
    notices,
    caveats(traced),
    traced.hedges.map((text) => notice(text)),
  );
  if (anchor) scrollBy(0, anchor.getBoundingClientRect().top - top);
  if (chosen && !why) await choose(line);
}

export async function file(root, params) {
  const { path, line } = placeOf(params);
  const where = project() === ALL ? state.here : project();
  const ask = (action, more) => api(action, { path, project: where, ...more });
  const body = h("div");
  document.title = `${path ? folder(path) : "File"} · Memo`;
  root.classList.add("broad");
  fill(
    root,
    heading(path ? folder(path) : "File", `Where each line came from, in ${folder(where)}.`),
    form(path),
    body,
  );
  if (!path) {
    root.querySelector("input").focus();
    return fill(
      body,
      empty("Name a file", "Each line is shown beside the session or the commit that wrote it."),
    );
  }
  try {
    await show(body, ask, line);
  } catch (error) {
    fill(body, failure(error));
  }
}

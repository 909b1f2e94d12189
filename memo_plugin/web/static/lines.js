// A file's source, with the session or the commit that wrote each run of lines beside it.

import { built, fill, h } from "./dom.js";
import { basis, commitLink, dated, makers } from "./origins.js";
import {
  badge,
  caveats,
  count,
  empty,
  noteCard,
  notice,
  number,
  sessionLink,
  titled,
} from "./parts.js";
import { codeProject, keep, link } from "./route.js";

/** By how many lines each key moves from a line's number. */
const MOVES = { ArrowDown: 1, ArrowUp: -1, PageDown: 20, PageUp: -20, End: Infinity, Home: -Infinity };

/** Tracing a long file takes seconds, so on the way Back its last origins stand in meanwhile. */
let latest = null;

/** The session, else the commit, else nothing. */
function origin(run) {
  const { session } = run;
  if (session) {
    const title = titled(session);
    return [
      h("a.named", { href: sessionLink(session), title, "data-step": true }, title),
      h(
        "div.meta",
        dated(session.date),
        session.member && badge(session.member),
        basis(run.basis),
        run.commit && commitLink(run),
      ),
    ];
  }
  return (
    run.commit && [
      h("span.named.muted", { title: run.subject }, run.subject),
      h("div.meta", dated(run.date), commitLink(run)),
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

/** All that `memo why` says of a line. Resolves when the card is whole. */
async function explain(card, ask) {
  const around = ask("line-notes").catch((error) => ({ error }));
  const found = await ask("line-origin");
  const facts = h(
    "div.meta",
    found.commit && commitLink(found),
    h("b", found.subject ?? "Not committed"),
    dated(found.date),
  );
  fill(card, facts, makers(found));
  const { symbol, notes, error } = await around;
  if (error) throw error;
  if (symbol) {
    const href = link("impact", { symbol: symbol.symbol, path: symbol.path });
    facts.append(h("a.end", { href }, "Who uses ", h("code", symbol.symbol)));
  }
  card.append(...notes.map(noteCard));
}

export async function lines(body, ask, line) {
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
  const numberOf = (at) => rows[at - 1].firstChild;
  // Tab stops at the first line of each run, and the arrows go on from there.
  function section(run) {
    numberOf(run.first).tabIndex = 0;
    return h(
      run.session ? "section.run.traced" : "section.run",
      h("div.origin", h("div", origin(run))),
      h("div.lines", rows.slice(run.first - 1, run.last)),
    );
  }
  let why;
  /** Takes the card away. The line `at` stays where it is on the screen. */
  function shut(at) {
    const top = () => rows[at - 1].getBoundingClientRect().top;
    const before = top();
    why?.previousSibling.removeAttribute("aria-current");
    why?.remove();
    why = null;
    scrollBy(0, top() - before);
  }
  async function choose(at) {
    shut(at);
    const label = { role: "region", "aria-label": `The origin of line ${at}` };
    const card = (why = h("div.why", label, h("p.muted", "Looking for the reason…")));
    rows[at - 1].setAttribute("aria-current", "true");
    rows[at - 1].after(card);
    await explain(card, (action) => ask(action, { line: at })).catch((error) =>
      fill(card, card.querySelector(".meta") && [...card.children], notice(error.message)),
    );
  }
  function onclick(event) {
    const at = Number(event.target.dataset.line);
    if (!at || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    keep({ path, line: at });
    choose(at);
  }
  function onkeydown(event) {
    const { key, target, altKey, ctrlKey, metaKey } = event;
    const at = Number(target.dataset.line);
    if (key === "Escape" && why) {
      const explained = rows.indexOf(why.previousSibling) + 1;
      const next = at || explained;
      numberOf(next).focus();
      shut(next);
      keep({ path });
    } else if (at && key in MOVES && !(altKey || ctrlKey || metaKey))
      numberOf(Math.min(rows.length, Math.max(1, at + MOVES[key]))).focus();
    else return;
    event.preventDefault();
  }
  const whole = section({ first: 1, last: rows.length });
  const source = h("div.card.source", { onclick, onkeydown }, whole);
  const [status, notices] = [h("span", "Tracing the lines…"), h("div")];
  const chosen = rows[line - 1];
  fill(
    body,
    h(
      "p.meta.traces",
      status,
      h("span", "A line's number shows why it is there. On a number, ↓ and ↑ move and Enter asks."),
    ),
    line > 0 &&
      !chosen &&
      notice(`The file has ${count(rows.length, "line")}, and so no line ${line}.`),
    notices,
    source,
  );
  if (chosen) {
    chosen.scrollIntoView({ block: "center" });
    numberOf(line).focus({ preventScroll: true });
  }
  // One line is traced much sooner than all.
  const choosing = chosen && choose(line);
  const drawn = JSON.stringify([codeProject(), path, lines]);
  const isEmpty = ({ first, last }) =>
    rows.slice(first - 1, last).every((row) => !row.textContent.trim());
  function annotate(traced) {
    // The two replies come from two readings of the file.
    const problem =
      traced.error?.message ??
      (traced.runs.at(-1)?.last !== rows.length &&
        "The file changed while it was read. Open it again.");
    if (problem) return (fill(status), fill(notices, notice(problem)));
    latest = { source: drawn, traced };
    // The lines move apart to make room for their origins, and the one being read must stay put.
    const anchor = rows.find(
      (row) => row.getBoundingClientRect().top > (scrollY ? innerHeight / 2 : Infinity),
    );
    const [top, explained] = [anchor?.getBoundingClientRect().top, why?.previousSibling];
    const focused = source.contains(document.activeElement) && document.activeElement;
    fill(source, joined(traced.runs, isEmpty).map(section));
    explained?.after(why);
    if (focused) focused.focus({ preventScroll: true });
    fill(status, summary(traced.runs, rows.length));
    fill(
      notices,
      caveats(traced),
      traced.hedges.map((text) => notice(text)),
    );
    if (anchor) scrollBy(0, anchor.getBoundingClientRect().top - top);
  }
  const known = latest?.source === drawn && latest.traced;
  const fresh = tracing.then((traced) => {
    if (body.isConnected && JSON.stringify(traced) !== JSON.stringify(known)) annotate(traced);
  });
  await Promise.all([known ? annotate(known) : fresh, choosing]);
}

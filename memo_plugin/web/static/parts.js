// Small pieces that several views share.

import { built, fill, h } from "./dom.js";
import { steps } from "./place.js";
import { link, state } from "./route.js";
import { inTurn } from "./turns.js";

const COLOURS = 8;
const ROLES = {
  user: "You",
  assistant: "Agent",
  command: "Shell",
  summary: "Summary",
  title: "Title",
  commit: "Commit",
};

export const number = (n) => n.toLocaleString("en");
export const count = (n, noun) => `${number(n)} ${noun}${n === 1 ? "" : "s"}`;
/** A project as the menu names it, or the last part of any other path. */
export const folder = (path) =>
  state.names.get(path) ?? path.split(/[\\/]/).filter(Boolean).pop() ?? path;
export const day = (time) => new Date(time).toLocaleDateString("en", { dateStyle: "medium" });
export const moment = (time) =>
  new Date(time).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
export const colour = (at) => `colour-${Math.max(0, at) % COLOURS}`;
export const hostColour = (name) => colour(state.hosts.indexOf(name));
export const host = (name) => h("span.keyed", h(`i.dot.${hostColour(name)}`), name);
export const badge = (text, tone = "plain") => h(`span.badge.${tone}`, text);
export const speaker = (role, { subagent, member }) =>
  (subagent && ["user", "summary"].includes(role) && "Task") ||
  (role === "user" && member) ||
  ROLES[role];
export const titled = ({ title }) => title || "Untitled";

/** Memo's own messages put commands between backticks. */
export const sentence = (text) =>
  text.split("`").map((piece, at) => (at % 2 ? h("code", piece) : piece));

export const notice = (text, tone = "warn") => h(`p.notice.${tone}`, sentence(text));

export const empty = (title, advice, ...actions) =>
  h("div.empty", h("h2", title), h("p", sentence(advice)), h("div.row", actions));

export const failure = (error) =>
  h("div.empty", { role: "alert" }, h("h2", "That did not work"), h("p", sentence(error.message)));

export const heading = (title, about, ...actions) =>
  h("div.heading", h("div", h("h1", title), h("p.muted", about)), h("div.row", actions));

export const panel = (title, ...content) => h("section.card", h("h2", title), content);

/** What a reply admits that it lacks. */
export function caveats({ indexing, warnings = [] }) {
  const done = indexing && `${number(indexing.indexed)} of ${number(indexing.total)}`;
  return [
    done && notice(`Still indexing (${done}), so this may be incomplete.`),
    // Folded, since one damaged log would otherwise head every search from then on.
    warnings.length &&
      h(
        "details.more.warnings",
        h("summary", count(warnings.length, "warning")),
        warnings.map((text) => notice(text)),
      ),
  ];
}

export const sessionLink = ({ sessionId, seq }, q) => link("session", { id: sessionId, seq, q });

/** A link to the message that `SESSION:SEQ` names. A subagent's id has a colon of its own. */
export function evidenceLink(evidence, label, at) {
  const [, id, seq] = evidence.match(/^(.*):(\d+)$/s) ?? [null, evidence];
  return h("a", { href: link("session", { id, seq, at }) }, label);
}

/** What kind of note it is, whether it holds, and where it is from. */
export function noteFacts(note) {
  const past = note.replacedBy || note.hidden || note.expired;
  const author = note.author === "person" ? "you" : "an agent";
  const colleague = note.author === "person" ? note.member : `${note.member}'s agent`;
  return [
    badge(note.kind, past ? "plain" : "accent"),
    note.stale && !past && badge("stale", "warn"),
    note.rivals && !past && badge(count(note.rivals.length, "rival"), "warn"),
    note.replacedBy && badge("replaced"),
    note.hidden && badge("forgotten"),
    note.expired && badge("expired"),
    h("span", day(note.time)),
    h("span", `by ${note.member ? colleague : author}`),
    note.expires &&
      h("span", `${note.expired ? "ended" : "until"} ${day(`${note.expires}T12:00`)}`),
    note.uses && h("span", `used ${count(note.uses, "time")}`),
    note.evidence && evidenceLink(note.evidence, "evidence"),
  ];
}

/** Why a note is stale. A note that it rests on becomes a link, since an id tells a person nothing. */
export function staleness(reason) {
  const resting = /(its reason|what it depends on), (\S+), (was \w+|has expired)(?: by \S+)?$/;
  const [whole, what, id, fate] = reason.match(resting) ?? [];
  if (!whole) return sentence(reason.replace(/\.$/, ""));
  const before = sentence(reason.slice(0, -whole.length));
  return [before, h("a", { href: link("notes", { id }) }, what), ` ${fate}`];
}

export function noteCard(note) {
  return h(
    "article.card.note",
    h(
      "div.meta",
      noteFacts(note),
      note.links && h("span", count(note.links.length, "link")),
      note.project && h("span", { title: note.project }, folder(note.project)),
      h(
        "a.end",
        { href: link("notes", { id: note.id, ...(note.project && { project: note.project }) }), "data-step": true },
        note.replaces ? "See what it replaced" : "Open note",
      ),
    ),
    h("div.prose", built(note.body)),
    note.stale && h("p.notice.warn", "Stale: ", staleness(note.staleReason), "."),
  );
}

let fading;

export function toast(text, undo) {
  const element = document.getElementById("toast");
  async function undone() {
    fill(element);
    await undo();
    dispatchEvent(new Event("undone"));
  }
  fill(
    element,
    h("span", sentence(text)),
    undo && h("button", { onclick: queued(undone) }, "Undo"),
  );
  clearTimeout(fading);
  fading = setTimeout(() => fill(element), 8000);
}

/**
 * A handler for an action that changes something, which tells the person when it fails.
 * Such actions run one at a time, in the order given, and a repeated click reaches nothing.
 * Bind `action` to its item beforehand, and read within it whatever an earlier action may change.
 * It must not await another queued handler, which would be waiting for it.
 */
export const queued = (action) => (event) => {
  event?.preventDefault();
  return inTurn(action, event).catch((error) => toast(error.message));
};

/** A handler that only reads. It tells the person when it fails, and ignores a click meanwhile. */
export function attempt(action) {
  let busy = false;
  return async (event) => {
    event?.preventDefault();
    if (busy) return;
    busy = true;
    try {
      await action(event);
    } catch (error) {
      toast(error.message);
    } finally {
      busy = false;
    }
  };
}

/** A button that awaits `load`, which adds steps to the page, and then focuses the first of them. */
export function more(label, load) {
  async function onclick(event) {
    const known = new Set(steps());
    await load(event);
    const now = steps();
    // A list that was drawn anew has no old step left, so its new ones are told by their number.
    const redrawn = !now.some((one) => known.has(one));
    const first = redrawn ? now[known.size] : now.find((one) => !known.has(one));
    first?.focus({ preventScroll: true });
  }
  return h("button.wide", { onclick: attempt(onclick) }, label);
}

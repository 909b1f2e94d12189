// One session, opened at a message and read both ways from there.

import { api } from "./api.js";
import { digest } from "./digest.js";
import { fill, h } from "./dom.js";
import { attempt, badge, count, folder, host, more, queued, titled, toast } from "./parts.js";
import { mark, reveal } from "./passage.js";
import { keep, link, redraw, returning } from "./route.js";
import { transcript } from "./transcript.js";

const BEFORE = 6;
const PAGE = 40;
const MOST_AT_ONCE = 200;

const whole = (text) => (/^\d{1,9}$/.test(text) ? Number(text) : null);
const listed = (text = "") => text.split("_").filter(Boolean);
const seqs = (text) => listed(text).map(whole).filter(Number.isInteger);

function heading(session, id, q, counted) {
  const forget = queued(async () => {
    await api("forget", { id });
    const here = location.hash;
    location.hash = link("search", { q });
    toast("The session is hidden from every search.", async () => {
      await api("restore", { id });
      if (location.hash === here) redraw();
      else location.hash = here;
    });
  });
  return h(
    "div.heading.pinned",
    h(
      "div",
      h("h1", { title: session.title }, titled(session)),
      h(
        "div.meta",
        host(session.host),
        session.member && badge(session.member, "accent"),
        session.project && h("span", { title: session.project }, folder(session.project)),
        session.subagent && badge("subagent"),
        counted,
        h("code.id", id),
      ),
    ),
    h("div.row", h("button.quiet", { onclick: forget }, "Forget session")),
  );
}

export async function conversation(root, params) {
  const { id = "", seq, q = "" } = params;
  const target = whole(seq);
  const unfolded = new Set(seqs(params.whole));
  const [raw, open] = [new Set(seqs(params.raw)), new Set(listed(params.open))];
  const view = { id, q, target, raw, open, save, unfold, restored: "to" in params };
  const list = transcript(view);
  const ask = (action, asked) => api(action, { sessionId: id, ...asked });
  const page = (first, size, whole) => ask("conversation", { first, count: size, whole, query: q });

  /** The messages from `start` up to `end`, as far as the session goes. */
  async function read(start, end) {
    const messages = [];
    do {
      view.session = await page(start, Math.min(end - start, MOST_AT_ONCE), target);
      for (const one of view.session.messages) {
        const isCut = one.more && unfolded.has(one.seq);
        messages.push(isCut ? (await page(one.seq, 1, one.seq)).messages[0] : one);
      }
      start = view.session.next;
    } while (start && start < end);
    return messages;
  }

  const opened = () => list.element.querySelector("[aria-current]");

  /** Whatever changes the view calls this, and may have redrawn the passage. */
  function save() {
    const joined = (set) => [...set].join("_");
    const sets = { open: joined(open), raw: joined(raw), whole: joined(unfolded) };
    if (!root.isConnected) return;
    keep({ ...params, from, to, ...sets });
    mark(opened(), params);
  }

  function show(messages) {
    list.add(messages);
    earlier.hidden = !from;
    later.hidden = to >= size.end;
    fill(counted, count(size.count, "message"));
  }

  async function unfold(seq) {
    unfolded.add(seq);
    show(await read(seq, seq + 1));
    list.from(seq).focus({ preventScroll: true });
    save();
  }

  const earlier = h("button.wide", { onclick: attempt(readEarlier) }, "Earlier messages");
  async function readEarlier() {
    const messages = await read(Math.max(0, from - PAGE), from);
    const old = from;
    const top = () => list.from(old)?.getBoundingClientRect().top ?? 0;
    const before = top();
    from = Math.max(0, from - PAGE);
    show(messages);
    scrollBy(0, top() - before);
    // Reading goes on upwards, so the focus goes to the nearest of the new messages.
    list.from(messages.at(-1)?.seq ?? old)?.focus({ preventScroll: true });
    save();
  }

  const later = more("Later messages", async () => {
    const messages = await read(to, to + PAGE);
    to = view.session.end;
    show(messages);
    save();
  });

  // What is new is only offered, since even a command's status would move the text being read.
  const offer = h("button.primary.offer", { hidden: true, onclick: attempt(readNew) });
  async function look() {
    // The frame says when the server is gone, and a forgotten session has nothing new.
    const now = await ask("session-size").catch(() => size);
    const added = now.count - size.count;
    offer.hidden = now.end === size.end && (now.actions === size.actions || to < size.end);
    fill(offer, added > 0 ? count(added, "new message") : "New activity");
  }
  async function readNew() {
    const known = size.end;
    if (to < known) return location.assign(link("session", { id, seq: known, q }));
    size = await ask("session-size");
    // What was loaded is read again: a command may have ended, or a failure been fixed.
    const [messages, found] = await Promise.all([read(from, to + PAGE), ask("session-digest")]);
    to = view.session.end;
    fill(summary, digest(found, id));
    show(messages);
    offer.hidden = true;
    save();
    (list.from(known) ?? list.from(known - 1))?.focus();
  }

  // The size comes first, so that whatever arrives during the reading is offered.
  let size = await ask("session-size");
  const start = whole(params.from) ?? Math.max(0, (target ?? 0) - BEFORE);
  let from = Math.min(start, size.end - 1);
  const end = Math.max(from + 1, whole(params.to) ?? from + PAGE);
  const [messages, found] = await Promise.all([read(from, end), ask("session-digest")]);
  let to = view.session.end;
  view.filesIn = found.filesIn;
  const counted = h("span");
  const summary = h("div", digest(found, id));
  show(messages);
  view.restored = true;
  fill(root, heading(view.session, id, q, counted), summary, earlier, list.element, later, offer);
  if (!root.isConnected) return;
  root.addEventListener("polled", look);
  document.title = `${titled(view.session)} · Memo`;
  const range = mark(opened(), params);
  if (opened() && !returning()) reveal(opened(), range);
}

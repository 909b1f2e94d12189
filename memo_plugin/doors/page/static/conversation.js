// One session, opened at a message and read both ways from there.

import { api } from "./api.js";
import { built, fill, h } from "./dom.js";
import {
  attempt,
  badge,
  count,
  folder,
  host,
  moment,
  sessionLink,
  speaker,
  titled,
  toast,
} from "./parts.js";
import { link } from "./route.js";

const BEFORE = 6;
const PAGE = 40;

export async function conversation(root, { id = "", seq, q = "" }) {
  const target = /^\d+$/.test(seq) ? Number(seq) : null;
  const read = (first, size, whole = target) =>
    api("conversation", { sessionId: id, first, count: size, whole, query: q });

  function message(one) {
    const unfold = attempt(async () => {
      element.replaceWith(message((await read(one.seq, 1, one.seq)).messages[0]));
    });
    const element = h(
      `article.message.${one.role}`,
      { tabindex: -1, "data-step": true, "aria-current": one.seq === target && "true" },
      h(
        "div.meta",
        h("b", speaker(one.role, session)),
        h(
          "a.muted",
          { href: sessionLink({ sessionId: id, seq: one.seq }, q), title: "Link to this message" },
          moment(one.time),
        ),
      ),
      h("div.prose", built(one.body)),
      one.more && h("button", { onclick: unfold }, `Show ${count(one.more, "more character")}`),
    );
    return element;
  }

  const session = await read(Math.max(0, (target ?? 0) - BEFORE), PAGE);
  let { first, next } = session;
  const list = h("div.messages", session.messages.map(message));
  const earlier = h(
    "button.wide",
    {
      hidden: !first,
      onclick: attempt(async () => {
        const page = await read(Math.max(0, first - PAGE), Math.min(first, PAGE));
        const anchor = list.firstElementChild;
        const top = anchor?.getBoundingClientRect().top;
        list.prepend(...page.messages.map(message));
        first = page.first;
        earlier.hidden = !first;
        if (anchor) scrollBy(0, anchor.getBoundingClientRect().top - top);
      }),
    },
    "Earlier messages",
  );
  const later = h(
    "button.wide",
    {
      hidden: !next,
      onclick: attempt(async () => {
        const page = await read(next, PAGE);
        list.append(...page.messages.map(message));
        next = page.next;
        later.hidden = !next;
      }),
    },
    "Later messages",
  );
  const forget = attempt(async () => {
    await api("forget", { id });
    const here = location.hash;
    location.hash = link("search", { q });
    toast("The session is hidden from every search.", async () => {
      await api("restore", { id });
      location.hash = here;
    });
  });

  fill(
    root,
    h(
      "div.heading.pinned",
      h(
        "div",
        h("h1", { title: session.title }, titled(session)),
        h(
          "div.meta",
          host(session.host),
          session.project && h("span", { title: session.project }, folder(session.project)),
          session.subagent && badge("subagent"),
          h("span", count(session.count, "message")),
          h("code.id", id),
        ),
      ),
      h("div.row", h("button.quiet", { onclick: forget }, "Forget session")),
    ),
    earlier,
    list,
    later,
  );
  if (!root.isConnected) return;
  document.title = `${titled(session)} · Memo`;
  const opened = list.querySelector("[aria-current]");
  opened?.focus({ preventScroll: true });
  opened?.scrollIntoView({ block: opened.offsetHeight < innerHeight / 2 ? "center" : "start" });
  const mark = opened?.querySelector("mark");
  if (mark?.getBoundingClientRect().bottom > innerHeight) mark.scrollIntoView({ block: "center" });
}

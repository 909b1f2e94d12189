// What needs a person's judgement, an item to a card and a key to an answer.

import { api } from "./api.js";
import { built, fill, h } from "./dom.js";
import { drafts } from "./drafts.js";
import { chips, consequences, goneNotice, noteForm } from "./note-parts.js";
import {
  attempt,
  badge,
  caveats,
  count,
  empty,
  evidenceLink,
  folder,
  heading,
  more,
  noteFacts,
  staleness,
  toast,
} from "./parts.js";
import { ALL, keep, link, project, returning } from "./route.js";

const PAGE = 20;
/** By an item's kind: its badge, and what keeping it is called. */
const KINDS = {
  page: ["vault page"],
  conflict: ["conflict", "Keep both"],
  stale: ["stale", "Keep, tied anew"],
  expired: ["expired", "Keep, with no expiry"],
  confirm: ["to confirm", "Keep as yours"],
  error: ["recurring error"],
  unused: ["unused", "Keep"],
};

/** The answers to an item. Keeping is `y`, since `k` moves up. */
function answers({ kind, actions, notes }) {
  const pair = notes.length > 1;
  const rewrite = pair ? "Replace both" : notes.length ? "Replace" : "Write a note";
  const forget = (key, label, note) => ({ action: "forget", key, label, noteId: note?.id });
  return [
    { action: "keep", key: "y", label: KINDS[kind][1] },
    { action: "replace", key: "r", label: rewrite },
    ...(pair
      ? [forget("1", "Forget the first", notes[0]), forget("2", "Forget the second", notes[1])]
      : [forget("f", "Forget", notes[0])]),
    { action: "dismiss", key: "d", label: "Dismiss" },
  ].filter(({ action }) => actions.includes(action));
}

const noteOf = (note, item) =>
  h(
    "div.reviewed",
    h(
      "div.meta",
      noteFacts({ ...note, stale: false }),
      h("a.end", { href: link("notes", { id: note.id }) }, "Open note"),
    ),
    h("div.prose", built(note.body)),
    chips(note, item.project),
  );

function errorOf({ text, command, evidence, fix }) {
  const done = [...(fix?.files ?? []), ...(fix?.commands ?? [])];
  return h(
    "div.reviewed",
    h("pre", text),
    h("div.meta", "From", h("code", command), evidenceLink(evidence, "See the failure")),
    done.length &&
      h(
        "div.meta",
        "Passed after",
        done.map((one) => h("code", one)),
      ),
  );
}

export async function review(root, params) {
  const [list, admitted, outcome] = [h("div"), h("div"), h("div", { role: "status" })];
  const left = h("span.muted");
  let limit = Math.max(PAGE, Math.floor(params.n) || 0);

  async function draw() {
    const reply = await api("review", { project: project(), limit });
    const rest = reply.total - reply.items.length;
    const where = project() === ALL ? "any project" : `${folder(project())} or the global notes`;
    const blank = empty(
      "Nothing to review",
      `Memo found no conflicting, stale, expired or long unused note in ${where}, no agent's ` +
        "note to confirm, and no recurring error, apart from what you dismissed. It compares " +
        "words and not claims, so it can miss a contradiction.",
    );
    fill(left, reply.total && `${count(reply.total, "item")} left`);
    fill(admitted, caveats(reply));
    fill(
      list,
      reply.total ? reply.items.map(card) : blank,
      rest && more(`Show more (${rest} left)`, () => (keep({ n: (limit += PAGE) }), draw())),
    );
  }

  /** Draw anew, and focus the card that has moved into the place of `element`. */
  async function advance(element) {
    const at = [...list.children].indexOf(element);
    await draw();
    const cards = list.querySelectorAll("[data-step]");
    cards[Math.min(at, cards.length - 1)]?.focus();
  }

  function card(item) {
    const slot = h("div");

    async function settle(answer) {
      const reply = await api("settle", { project: item.project, id: item.id, ...answer });
      drafts.drop(item.id);
      fill(outcome, consequences(reply));
      await advance(element);
      const told = [reply.note && "Saved.", reply.hidden && "A note is hidden from every search."];
      const undo = async () => (await api("restore", { id: reply.hidden }), draw());
      toast(
        told.filter(Boolean).join(" ") || "It will not be asked again unless it changes.",
        answer.action === "forget" && undo,
      );
    }

    function write(text) {
      const form = noteForm({
        text,
        label: item.error ? "Save note" : "Save replacement",
        oninput: () => drafts.set(item.id, form.elements.text.value),
        onsave: (text) => settle({ action: "replace", text }),
        oncancel: () => (drafts.drop(item.id), fill(slot), element.focus()),
      });
      return fill(slot, form).querySelector("textarea");
    }

    const buttons = answers(item).map(({ action, key, label, noteId }) => {
      async function onclick() {
        if (action === "replace")
          return write(drafts.get(item.id) ?? item.notes.at(-1)?.text).focus();
        // An item is refused when it was settled elsewhere, so the queue is read again.
        await settle({ action, noteId }).catch(async (error) => {
          await advance(element);
          throw error;
        });
      }
      const hint = h("kbd", { "aria-hidden": "true" }, key);
      return h("button", { "aria-keyshortcuts": key, onclick: attempt(onclick) }, label, hint);
    });

    function onkeydown(event) {
      const { key, target, repeat, ctrlKey, metaKey, altKey } = event;
      // A key that is held down must not settle the items that follow.
      if (repeat || ctrlKey || metaKey || altKey || target.closest("form")) return;
      const button = buttons.find((one) => one.getAttribute("aria-keyshortcuts") === key);
      if (button) (event.preventDefault(), button.click());
    }

    const element = h(
      "article.card.item",
      { tabindex: -1, "data-step": true, onkeydown },
      h(
        "div.row",
        badge(KINDS[item.kind][0], ["conflict", "error"].includes(item.kind) ? "bad" : "warn"),
        h("h2", item.kind === "stale" ? staleness(item.reason) : item.reason),
        project() === ALL &&
          item.notes.every((note) => note.scope !== "global") &&
          h("span.end.small.muted", folder(item.project)),
      ),
      item.notes.map((note) => noteOf(note, item)),
      item.error && errorOf(item.error),
      item.kind === "stale" &&
        goneNotice(item.notes[0], "Keeping drops that tie. To give the new name, open the note."),
      h("div.row.answers", buttons),
      slot,
    );
    if (drafts.get(item.id)) write(drafts.get(item.id));
    return element;
  }

  await draw();
  const about = "Notes that need a look, and errors that keep returning. Nothing here erases.";
  fill(root, heading("Review", about, left), admitted, outcome, list);
  if (!returning()) list.querySelector("[data-step]")?.focus({ preventScroll: true });
}

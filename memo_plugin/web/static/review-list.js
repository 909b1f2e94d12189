// A list of cards that are each settled by one answer.
//
// An answer takes its card out of play and moves the focus on at once, and is saved in its turn.
// So a run of keys does the same, however slow the saving is.

import { api } from "./api.js";
import { fill, h } from "./dom.js";
import { drafts } from "./drafts.js";
import { consequences, noteForm } from "./note-parts.js";
import { more, toast } from "./parts.js";
import { inTurn } from "./turns.js";

/** A stale item gets another id when its code changes again, and its draft must outlast that. */
const draftOf = ({ id, kind, notes }) => (notes?.length ? `${kind}:${notes.at(-1).id}` : id);

function told({ note, hidden, duplicate }) {
  const saved = note && (duplicate ? "That note was already there." : "Saved.");
  const said = [saved, hidden && "A note is hidden from every search."].filter(Boolean);
  return said.join(" ") || "It will not be asked again.";
}

export class ReviewList {
  element = h("div");
  #cards = h("div");
  #rest = h("div");
  /** By id, each card and the item that it shows. */
  #drawn = new Map();
  #unsaved = 0;

  /**
   * `lists` and `settles` name the server's actions, and `asked()` gives the first one's body.
   * `describe` gives an item's content and answers. `onmore` raises the limit, `onloaded` gets each
   * listing, and `onsaved` is awaited after each answer, with what there is to say of it.
   */
  constructor(parts) {
    Object.assign(this, parts);
    fill(this.element, this.#cards, this.#rest);
  }

  async load() {
    const reply = await api(this.lists, this.asked());
    this.#draw(reply.items);
    const rest = reply.total - reply.items.length;
    fill(this.#rest, rest && more(`Show more (${rest} left)`, () => (this.onmore(), this.load())));
    this.onloaded(reply);
  }

  /** A card that is unchanged stays in the document, since someone may be typing in it. */
  #draw(items) {
    const ids = new Set(items.map(({ id }) => id));
    const typedIn = document.activeElement.closest("form")?.closest("article");
    for (const [id, { card }] of this.#drawn) if (!ids.has(id) && card !== typedIn) this.#remove(id);
    let before = null;
    for (const item of items) {
      const [old, shown] = [this.#drawn.get(item.id), JSON.stringify(item)];
      const held = old?.card.inert || old?.card.querySelector("form");
      if (!old || (old.shown !== shown && !held)) {
        const [card, focused] = [this.#card(item), old?.card.contains(document.activeElement)];
        if (old) old.card.replaceWith(card);
        else if (before) before.after(card);
        else this.#cards.prepend(card);
        if (focused) card.focus({ preventScroll: true });
        this.#drawn.set(item.id, { card, shown });
      }
      before = this.#drawn.get(item.id).card;
    }
  }

  #remove(id) {
    const card = this.#drawn.get(id)?.card;
    if (card?.contains(document.activeElement)) this.#leave(card);
    card?.remove();
    this.#drawn.delete(id);
  }

  /** The focus never leaves for another list, where the same keys mean something else. */
  #leave(card) {
    const open = [...this.#cards.children].filter((one) => one === card || !one.inert);
    const at = open.indexOf(card);
    (open[at + 1] ?? open[at - 1] ?? document.getElementById("main")).focus();
  }

  #hold(card, held) {
    card.inert = held;
    card.toggleAttribute("data-step", !held);
  }

  async #settle(item, card, answer) {
    this.#leave(card);
    this.#hold(card, true);
    const next = document.activeElement;
    this.#unsaved += 1;
    try {
      await inTurn(() => this.#save(item, answer), answer.event);
    } catch (error) {
      this.#hold(card, false);
      // Pressing the key again must retry this item, unless the person has gone on.
      if (document.activeElement === next) (card.querySelector("textarea") ?? card).focus();
      throw error;
    } finally {
      // Also after a refusal, which may mean that the item was settled elsewhere.
      if (!(this.#unsaved -= 1)) this.#refresh();
    }
  }

  async #save(item, { action, noteId, text }) {
    const { id, project } = item;
    const reply = await api(this.settles, { id, project, action, noteId, text });
    drafts.drop(draftOf(item));
    this.#remove(id);
    const undo = async () => {
      await (reply.hidden ? api("restore", { id: reply.hidden }) : api("undismiss", { id }));
      await this.load();
      this.#drawn.get(id)?.card.focus();
    };
    toast(told(reply), !reply.note && undo);
    await this.onsaved(reply, consequences(reply));
  }

  /** In turn, so that no listing from before an answer is drawn after it. */
  #refresh() {
    inTurn(async () => {
      await this.load();
      if (document.activeElement.id === "main") this.#cards.querySelector("[data-step]")?.focus();
    }).catch((error) => toast(error.message));
  }

  #card(item) {
    const { content, answers } = this.describe(item);
    const [slot, draft] = [h("div"), draftOf(item)];

    const write = ({ saves, text }) => {
      const form = noteForm({
        text: drafts.get(draft) ?? text,
        label: saves,
        oninput: () => drafts.set(draft, form.elements.text.value),
        onsave: (text, event) => this.#settle(item, card, { action: "replace", text, event }),
        oncancel: () => (drafts.drop(draft), fill(slot), card.focus()),
      });
      return fill(slot, form).querySelector("textarea");
    };

    const buttons = answers.map((answer) => {
      const onclick = (event) => {
        if (answer.saves) return write(answer).focus();
        this.#settle(item, card, { ...answer, event }).catch((error) => toast(error.message));
      };
      const hint = h("kbd", { "aria-hidden": "true" }, answer.key);
      return h("button", { "aria-keyshortcuts": answer.key, onclick }, answer.label, hint);
    });

    function onkeydown(event) {
      const { key, target, repeat, ctrlKey, metaKey, altKey } = event;
      // A key that is held down must not settle the items that follow.
      if (repeat || ctrlKey || metaKey || altKey || target.closest("form")) return;
      const button = buttons[answers.findIndex((answer) => answer.key === key)];
      if (button) (event.preventDefault(), button.click());
    }

    const card = h(
      "article.card.item",
      { tabindex: -1, "data-step": true, onkeydown },
      content,
      h("div.row.answers", buttons),
      slot,
    );
    const rewriting = answers.find(({ saves }) => saves);
    if (rewriting && drafts.get(draft)) write(rewriting);
    return card;
  }
}

// The notes of a project: their trails, a filter, and tabs by whether they still hold.

import { api } from "./api.js";
import { fill, h } from "./dom.js";
import { drafts } from "./drafts.js";
import { editor, firstDraft } from "./note-editor.js";
import { linker } from "./note-links.js";
import { consequences } from "./note-parts.js";
import { standing, timeline } from "./note-trail.js";
import { caveats, count, empty, heading, more, notice, toast } from "./parts.js";
import { keep, project, returning } from "./route.js";

const PAGE = 50;
const is = (name) => (note) => standing(note) === name;
const TABS = {
  Current: is("Current"),
  Stale: (note) => note.stale && standing(note) === "Current",
  Expired: is("Expired"),
  Replaced: is("Replaced"),
  Forgotten: is("Forgotten"),
};

const said = (trail) =>
  trail
    .flatMap((note) => [note.id, note.text, note.kind, note.tags, note.about, note.member])
    .join(" ")
    .toLowerCase();

/** The name of a trail's draft. Its note may have been replaced since it was begun. */
const draftOf = (trail) => standing(trail[0]) !== "Replaced" && trail.find(isDrafted)?.id;
const isDrafted = (note) => drafts.get(note.id);

export async function notes(root, params) {
  const fresh = `new:${project()}`;
  const box = h("input", {
    type: "search",
    value: params.q,
    "aria-label": "Filter notes",
    placeholder: "Filter notes",
    oninput: () => ((limit = PAGE), draw()),
  });
  const [list, adding, admitted] = [h("div"), h("div.adding"), h("div")];
  const tabs = Object.keys(TABS).map((name) =>
    h("button", { value: name, onclick: () => ((tab = name), (limit = PAGE), draw()) }),
  );
  const add = h("button.primary", { onclick: () => edit(fresh) }, "Add a note");
  const unfolded = new Set((params.links ?? params.id)?.split(","));
  let [wanted, tab, limit] = [params.id, params.show, Number(params.n) || PAGE];
  let trails, all, linksOf, saved;

  async function load() {
    const reply = await api("notes", { project: project() });
    trails = reply.trails;
    all = [...new Map(trails.flat().map((note) => [note.id, note])).values()];
    linksOf = linker(all);
    fill(admitted, caveats(reply));
  }

  const cardOf = (id) => list.querySelector(`[data-notes~="${CSS.escape(id)}"]`);

  /** Draw, and give the focus to a draft's editor, or back to the button that opened it. */
  function focusDraft(name) {
    draw();
    const place = name === fresh ? adding : cardOf(name);
    (place?.querySelector("textarea") ?? place?.querySelector("[name=Replace]") ?? add).focus();
  }

  function edit(name, old) {
    if (!drafts.get(name)) drafts.set(name, firstDraft(old));
    focusDraft(name);
  }

  /** The notes are read again even if the change fails, since that means that they are outdated. */
  async function change(action, asked) {
    try {
      await api(action, asked);
    } finally {
      const at = [...list.children].indexOf(cardOf(asked.id));
      await load();
      draw();
      (cardOf(asked.id) ?? list.children[at])?.focus({ preventScroll: true });
    }
  }

  const act = {
    replace: (note) => edit(draftOf(trails.find(([head]) => head === note)) || note.id, note),
    restore: ({ id }) => change("restore", { id }),
    async forget(note) {
      await change("forget", { id: note.id, current: true });
      toast("The note is hidden from every search.", () => act.restore(note));
    },
    unfold: ({ id }, open) => (open ? unfolded.add(id) : unfolded.delete(id), record()),
  };

  function editorOf(name, old) {
    async function onsaved(reply) {
      await load();
      [saved, wanted, tab] = [reply, reply.note.id, "Current"];
      if (!matching().some(isWanted)) box.value = "";
      reveal();
      cardOf(wanted)?.focus();
      toast(reply.duplicate ? "That note was already there." : "Saved.");
    }
    async function onrefused() {
      await load();
      if (old && all.find(({ id }) => id === old.id)?.replacedBy) focusDraft(name);
    }
    const current = all.filter(TABS.Current);
    return editor({ name, old, current, onsaved, onrefused, ontoggle: () => focusDraft(name) });
  }

  const isWanted = (trail) => trail.some((note) => note.id === wanted);

  function card(trail) {
    const [head, draft] = [trail[0], draftOf(trail)];
    const below = [saved?.note.id === head.id && consequences(saved), draft && editorOf(draft, head)];
    return h(
      "article.card.trail",
      {
        tabindex: -1,
        "data-step": true,
        "data-notes": trail.map((note) => note.id).join(" "),
        "aria-current": isWanted(trail) && "true",
      },
      timeline(trail, { act, links: linksOf(trail), unfolded: unfolded.has(head.id), below }),
    );
  }

  function matching() {
    const words = box.value.toLowerCase().split(/\s+/);
    return trails.filter((trail) => words.every((word) => said(trail).includes(word)));
  }

  /** A trail that is being edited stays in sight, whatever the filter. */
  function listed() {
    const chosen = new Set(matching().filter((trail) => trail.some(TABS[tab])));
    return trails.filter((trail) => chosen.has(trail) || draftOf(trail));
  }

  function record() {
    if (!root.isConnected) return;
    const [show, n] = [tab !== "Current" && tab, limit > PAGE && limit];
    keep({ id: wanted, q: box.value, show, n, links: [...unfolded].join(",") });
  }

  function draw() {
    const [counted, shown] = [[...new Set(matching().flat().map(({ id }) => id))], listed()];
    const byId = new Map(all.map((note) => [note.id, note]));
    for (const button of tabs) {
      const total = counted.filter((id) => TABS[button.value](byId.get(id))).length;
      fill(button, `${button.value} ${total}`).setAttribute("aria-pressed", button.value === tab);
    }
    const blank = trails.length
      ? empty("No such notes", "Change the filter or the tab, or choose another project.")
      : empty(
          "No notes yet",
          "Add one here, run `memo remember`, or ask your agent to remember a decision.",
        );
    const rest = shown.length - limit;
    fill(adding, drafts.get(fresh) && editorOf(fresh));
    fill(
      list,
      shown.length ? shown.slice(0, limit).map(card) : blank,
      rest > 0 && more(`Show more (${count(rest, "note")} left)`, () => ((limit += PAGE), draw())),
    );
    record();
  }

  /** Draw as many pages as it takes to show the wanted note. */
  function reveal() {
    limit = Math.max(limit, Math.ceil((listed().findIndex(isWanted) + 1) / PAGE) * PAGE);
    draw();
  }

  await load();
  const found = all.find((note) => note.id === wanted);
  if (!Object.hasOwn(TABS, tab)) {
    const current = !found || trails.find(isWanted).some(TABS.Current);
    tab = current ? "Current" : standing(found);
  }
  fill(
    root,
    heading("Notes", "What was decided, and what it replaced.", add),
    adding,
    admitted,
    wanted && !found && notice("The note of this link is erased, or in another project."),
    h("div.row.toolbar", box, h("div.segments.note-tabs", tabs)),
    list,
  );
  reveal();
  if (found && !returning()) cardOf(wanted)?.focus();
}

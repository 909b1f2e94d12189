// What needs a person's judgement, and below it the rules that Memo proposes.

import { fill, h } from "./dom.js";
import { caveats, count, empty, folder, heading, notice } from "./parts.js";
import { itemCard, ruleCard } from "./review-cards.js";
import { ReviewList } from "./review-list.js";
import { ALL, current, keep, project, returning } from "./route.js";

/** By the link's parameter that holds a list's length: how many cards come at a time. */
const PAGES = { n: 20, rules: 10 };
const DOUBT =
  "Guessed from the wording of what you typed: half or more are no rules. " +
  "No agent is told of one until you keep it as a note.";

export async function review(root, params) {
  const status = () => h("div", { role: "status" });
  const [admitted, outcome, ruleOutcome] = [h("div"), status(), status()];
  const [left, blank, proposed] = [h("span.muted"), h("div.cleared"), h("div.proposed")];
  const [chosen, shortcut] = [project(), h("span")];

  function paged(name) {
    let limit = Math.max(PAGES[name], Math.floor(params[name]) || 0);
    return {
      asked: () => ({ project: chosen, limit }),
      onmore: () => keep({ ...current().params, [name]: (limit += PAGES[name]) }),
    };
  }

  const items = new ReviewList({
    lists: "review",
    settles: "settle",
    describe: itemCard,
    ...paged("n"),
    onloaded(reply) {
      const where = chosen === ALL ? "any project" : `${folder(chosen)} or the global notes`;
      const why =
        `Memo found no conflicting, stale, expired or long unused note in ${where}, no agent's ` +
        "note to confirm, and no recurring error, apart from what you dismissed. It compares " +
        "words and not claims, so it can miss a contradiction.";
      fill(left, reply.total && `${count(reply.total, "item")} left`);
      fill(admitted, caveats(reply));
      fill(blank, !reply.total && empty("Nothing to review", why));
    },
    onsaved: (_, said) => fill(outcome, said),
  });

  function toRules() {
    proposed.scrollIntoView({ block: "center" });
    rules.element.querySelector("[data-step]")?.focus();
  }

  const rules = new ReviewList({
    lists: "rules",
    settles: "settle-rule",
    describe: ruleCard,
    ...paged("rules"),
    onloaded({ total }) {
      fill(proposed, total && [h("h2.label", `Proposed rules · ${total}`), h("p.muted", DOUBT)]);
      fill(shortcut, total && h("button", { onclick: toRules }, "Proposed rules"));
    },
    // A kept rule may conflict with a note.
    onsaved: (reply, said) => (fill(ruleOutcome, said), reply.note && items.load()),
  });

  // The queue is of use even if no rule can be proposed, as while the index is busy.
  const unproposed = (error) => fill(proposed, notice(`No rules are proposed. ${error.message}`));
  await items.load();
  // Proposing reads every prompt, so the queue is shown before that.
  const proposing = rules.load().catch(unproposed);
  const about = "Notes that need a look, errors that keep returning, and rules. Nothing here erases.";
  fill(
    root,
    heading("Review", about, left, shortcut),
    [admitted, outcome, blank, items.element],
    [proposed, ruleOutcome, rules.element],
  );
  const first = () => root.querySelector("[data-step]")?.focus({ preventScroll: true });
  if (!returning()) first();
  await proposing;
  if (!returning() && document.activeElement.id === "main") first();
}

// The buttons that judge one search.

import { api } from "./api.js";
import { h } from "./dom.js";
import { attempt } from "./parts.js";

export const VERDICTS = {
  useful: "The snippet was enough",
  partial: "The right session, but it had to be read",
  wrong: "The results misled",
  missed: "What was wanted did not come up",
};

export class Judge {
  #buttons = [];

  /** `record` is kept up to date. If it has no id yet, `recorded` puts it in the tally. */
  constructor(record, recorded) {
    Object.assign(this, { record, recorded });
  }

  verdicts() {
    const button = ([verdict, title]) =>
      this.#button(
        verdict[0].toUpperCase() + verdict.slice(1),
        title,
        () => this.record.verdict === verdict,
        () => this.give(verdict),
      );
    return h(
      "div.segments",
      { role: "group", "aria-label": "Verdict" },
      Object.entries(VERDICTS).map(button),
    );
  }

  pointer(sessionId) {
    const title = "This is the session that answers the question";
    const pressed = () => this.record.right === sessionId;
    const button = this.#button("Right session", title, pressed, () => this.point(sessionId));
    button.classList.add("quiet", "pointer");
    return button;
  }

  /** Names the right session, or takes that back if it is the one named. */
  point(sessionId) {
    const { verdict, right, named, hits } = this.record;
    if (named && right === sessionId) return this.give(verdict, "");
    const listed = hits.some((hit) => hit.sessionId === sessionId);
    if (listed) return this.give(verdict && verdict !== "missed" ? verdict : "partial", sessionId);
    return this.give(verdict === "wrong" ? verdict : "missed", sessionId);
  }

  async give(verdict, sessionId) {
    const id = this.record.id ?? (await this.recorded());
    Object.assign(this.record, (await api("judge", { id, verdict, sessionId })).record);
    for (const show of this.#buttons) show();
    this.onchange?.();
  }

  #button(label, title, pressed, action) {
    const button = h("button", { type: "button", title, onclick: attempt(action) }, label);
    const show = () => button.setAttribute("aria-pressed", pressed());
    this.#buttons.push(show);
    show();
    return button;
  }
}

// The buttons that judge one search.

import { h } from "./dom.js";
import { attempt } from "./parts.js";

export const VERDICTS = {
  useful: "The snippet was enough",
  partial: "The right session, but it had to be read",
  wrong: "The results misled",
  missed: "What was wanted did not come up",
};
const found = (verdict) => verdict === "useful" || verdict === "partial";

export class Judge {
  #buttons = [];

  /** `record` holds `verdict` and `right`, and is kept up to date. */
  constructor(record, hits, save) {
    Object.assign(this, { record, hits, save });
  }

  verdicts() {
    const button = ([verdict, title]) =>
      this.#button(
        verdict[0].toUpperCase() + verdict.slice(1),
        title,
        () => this.record.verdict === verdict,
        () => {
          // The right session is kept only while it fits the verdict.
          const kept = found(verdict) === found(this.record.verdict) ? this.record.right : null;
          return this.give(verdict, kept ?? (found(verdict) ? this.hits[0]?.sessionId : null));
        },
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

  point(sessionId) {
    const listed = this.hits.some((hit) => hit.sessionId === sessionId);
    const { verdict } = this.record;
    if (listed) return this.give(verdict && verdict !== "missed" ? verdict : "partial", sessionId);
    return this.give(verdict === "wrong" ? verdict : "missed", sessionId);
  }

  async give(verdict, right) {
    await this.save(verdict, right);
    Object.assign(this.record, { verdict, right });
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

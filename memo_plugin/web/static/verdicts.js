// The buttons that judge one search.

import { api } from "./api.js";
import { h } from "./dom.js";
import { queued } from "./parts.js";

export const VERDICTS = {
  useful: "The snippet was enough",
  partial: "The right session, but it had to be read",
  wrong: "The results misled",
  missed: "What was wanted did not come up",
};

export class Judge {
  #shows = [];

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
        () => this.#send("judge", { verdict }),
      );
    const buttons = Object.entries(VERDICTS).map(button);
    const retract = async () => (await this.#send("retract"), buttons[0].focus());
    const back = h("button.quiet", { type: "button", onclick: queued(retract) }, "Take back");
    this.#keepShown(() => (back.hidden = !this.record.verdict));
    const group = h("div.segments", { role: "group", "aria-label": "Verdict" }, buttons);
    return h("div.row.verdict", group, back);
  }

  pointer(sessionId) {
    const title = "This is the session that answers the question";
    const pressed = () => this.record.right === sessionId;
    const button = this.#button("Right session", title, pressed, () => this.#point(sessionId));
    button.classList.add("quiet", "pointer");
    return button;
  }

  /** Names the right session, or takes that back if it is the one named. */
  #point(sessionId) {
    const { right, named } = this.record;
    return this.#send("point", { sessionId: named && right === sessionId ? null : sessionId });
  }

  async #send(action, asked) {
    const id = this.record.id ?? (await this.recorded());
    Object.assign(this.record, await api(action, { id, ...asked }));
    for (const show of this.#shows) show();
    this.onchange?.(this.record);
  }

  #keepShown(show) {
    this.#shows.push(show);
    show();
  }

  #button(label, title, pressed, action) {
    const button = h("button", { type: "button", title, onclick: queued(action) }, label);
    this.#keepShown(() => button.setAttribute("aria-pressed", pressed()));
    return button;
  }
}

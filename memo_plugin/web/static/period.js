// Choosing a period of whole days, and stepping from it to the work before and after.

import { h } from "./dom.js";

const DAY = 86_400_000;
/** So many days up to the last work. */
const LENGTHS = { 7: "Week", 30: "Month", all: "All" };
export const USUAL = "7";

const shifted = (date, days) => new Date(Date.parse(date) + days * DAY).toISOString().slice(0, 10);
/** A date that is being typed passes through years such as 0002. */
const isWhole = ({ value, validity }) => validity.valid && (!value || value >= "1970");

/** `choose` is given `{days}` or `{since, until}`. `show` takes that, and the server's `days`. */
export function period(choose) {
  let shown;
  const lengths = Object.entries(LENGTHS).map(([days, label]) =>
    h("button", { value: days, onclick: () => choose({ days }) }, label),
  );
  const onchange = () =>
    [since, until].every(isWhole) && choose({ since: since.value, until: until.value });
  const [since, until] = [0, 1].map(() =>
    h("input", { type: "date", max: "9999-01-01", onchange }),
  );
  const rest = () => (Date.parse(shown.until) - Date.parse(shown.since)) / DAY;
  // Days without work are skipped, so that no step leads to an empty page.
  const back = () => choose({ since: shifted(shown.before, -rest()), until: shown.before });
  const on = () => choose({ since: shown.after, until: shifted(shown.after, rest()) });
  const earlier = h("button", { onclick: back, disabled: true }, "Earlier");
  const later = h("button", { onclick: on, disabled: true }, "Later");
  return {
    element: h(
      "div.row.filters.period",
      h("div.segments", { role: "group", "aria-label": "Up to the last work" }, lengths),
      h("div.segments", earlier, later),
      h("span.row", h("label", "From", since), h("label", "To", until)),
    ),
    show(asked, days = { since: asked.since, until: asked.until }) {
      shown = days;
      const length = asked.since || asked.until ? null : (asked.days ?? USUAL);
      for (const one of lengths) one.setAttribute("aria-pressed", one.value === length);
      for (const [input, date = ""] of [
        [since, days.since],
        [until, days.until],
      ])
        if (input !== document.activeElement) input.value = date;
      [earlier.disabled, later.disabled] = [!days.before, !days.after];
    },
  };
}

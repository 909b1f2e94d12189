// Sessions over time, stacked by host.

import { h } from "./dom.js";
import { count, host, hostColour, number } from "./parts.js";

const DAY = 86_400_000;
const shown = (options) => (time) =>
  new Date(time).toLocaleDateString("en", { timeZone: "UTC", ...options });
const yearAndMonth = (time) => [new Date(time).getUTCFullYear(), new Date(time).getUTCMonth()];
const DAYS = {
  name: "day",
  start: (time) => time,
  stride: 1,
  label: shown({ dateStyle: "medium" }),
};
const WEEKS = {
  ...DAYS,
  name: "week",
  stride: 7,
  start: (time) => time - ((new Date(time).getUTCDay() + 6) % 7) * DAY,
};
const MONTHS = {
  name: "month",
  stride: 31,
  start: (time) => Date.UTC(...yearAndMonth(time)),
  label: shown({ month: "short", year: "numeric" }),
};

/** `activity` is `[{date, host, sessions}]`, oldest first. */
export function chart(activity) {
  const [first, last] = [activity[0], activity.at(-1)].map((row) => Date.parse(row.date));
  const days = (last - first) / DAY;
  const unit = days <= 60 ? DAYS : days <= 500 ? WEEKS : MONTHS;
  const periods = new Map();
  const start = unit.start(Math.min(first, last - 13 * DAY));
  for (let time = start; time <= last; time = unit.start(time + unit.stride * DAY))
    periods.set(time, new Map());
  const totals = new Map();
  for (const row of activity) {
    for (const sums of [periods.get(unit.start(Date.parse(row.date))), totals]) {
      sums.set(row.host, (sums.get(row.host) ?? 0) + row.sessions);
    }
  }
  const sum = (sums) => [...sums.values()].reduce((a, b) => a + b, 0);
  const top = 2 * Math.ceil(Math.max(...[...periods.values()].map(sum)) / 2);

  function column([time, sums]) {
    const rows = [...sums].sort();
    const pieces = rows.map(([name, sessions]) => {
      const piece = h(`i.${hostColour(name)}`);
      piece.style.height = `${(100 * sessions) / top}%`;
      return piece;
    });
    return h(
      "div",
      { title: [unit.label(time), ...rows.map(([name, n]) => `${name}: ${n}`)].join("\n") },
      pieces,
    );
  }

  const times = [...periods.keys()];
  const label = `${count(sum(totals), "session")} from ${unit.label(first)} to ${unit.label(last)}`;
  return [
    h(
      "div.meta",
      h("span", `Sessions begun each ${unit.name}`),
      [...totals].sort().map(([name, n]) => h("span", host(name), " ", h("b", number(n)))),
    ),
    h(
      "div.chart",
      { role: "img", "aria-label": label },
      h(
        "div.scale",
        [top, top / 2, 0].map((n) => h("span", number(n))),
      ),
      h("div.plot", [...periods].map(column)),
      h(
        "div.dates",
        [times[0], times[times.length >> 1], times.at(-1)].map((time) =>
          h("span", unit.label(time)),
        ),
      ),
    ),
  ];
}

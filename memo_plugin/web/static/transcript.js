// The loaded messages in order, with long runs of commands and edits folded.

import { fill, h } from "./dom.js";
import { edit, message } from "./messages.js";
import { badge, count, folder } from "./parts.js";

const SHORTEST_FOLD = 4;

/** A message is a row, and so is each edit that followed it. */
function rowsOf(one, view) {
  const { seq, role, run, edits = [] } = one;
  return [
    { key: `${seq}`, seq, role, run, element: message(one, view) },
    ...edits.map((done, at) => ({ key: `${seq}.${at}`, seq, done, element: edit(done, view) })),
  ];
}

const isWork = (row) => row.done || row.role === "command";

function runsOf(rows) {
  const runs = [];
  for (const row of rows) {
    if (isWork(row) && runs.length && isWork(runs.at(-1)[0])) runs.at(-1).push(row);
    else runs.push([row]);
  }
  return runs;
}

function summary(run) {
  const edits = run.filter((row) => row.done).map((row) => row.done);
  const commands = run.length - edits.length;
  const edited = edits.reduce((sum, { times }) => sum + times, 0);
  const failed = run.filter((row) => row.run?.status === "failed").length;
  const counts = [commands && count(commands, "command"), edited && count(edited, "edit")];
  return h(
    "summary",
    { "data-step": true },
    h("span", counts.filter(Boolean).join(", ")),
    failed && badge(`${failed} failed`, "bad"),
    h("span.path", [...new Set(edits.map(({ path }) => folder(path)))].join(", ")),
  );
}

/** `view.open` holds the key of a row from each fold that is open. */
export function transcript(view) {
  const element = h("div.messages");
  const loaded = new Map();
  const folds = new Map();

  function fold(run) {
    const name = `${run[0].key}-${run.at(-1).key}`;
    const known = folds.get(name);
    if (known?.run.every((row, at) => row === run[at])) return known.details;
    const isOpen = () => run.some(({ key }) => view.open.has(key));
    // Neither the message that was asked for nor what is already on the page may be folded away.
    const asked = (row) => !view.restored && row.seq === view.target && !(row.done && view.q);
    if (!isOpen() && run.some((row) => asked(row) || row.element.checkVisibility()))
      view.open.add(run[0].key);
    const details = h(
      "details.work",
      { open: isOpen() },
      summary(run),
      run.map((row) => row.element),
    );
    details.addEventListener("toggle", () => {
      if (details.open === isOpen()) return;
      for (const { key } of run) view.open.delete(key);
      if (details.open) view.open.add(run[0].key);
      view.save();
    });
    folds.set(name, { run, details });
    return details;
  }

  /** Add messages, or replace those with the same seq. */
  function add(messages) {
    for (const one of messages) loaded.set(one.seq, rowsOf(one, view));
    const rows = [...loaded].sort(([a], [b]) => a - b).flatMap(([, rows]) => rows);
    const drawn = (run) => (run.length < SHORTEST_FOLD ? run.map((row) => row.element) : fold(run));
    fill(element, runsOf(rows).map(drawn));
  }

  /** The first message from a seq on, or the fold that hides it. */
  function from(seq) {
    const found = loaded.get(Math.min(...[...loaded.keys()].filter((one) => one >= seq)));
    const row = found?.[0].element;
    return row?.closest("details:not([open])")?.firstElementChild ?? row;
  }

  return { element, add, from };
}

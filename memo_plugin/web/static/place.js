// Where the reader was in each entry of the browser's history. The browser would restore the scroll
// before a view has its data, so the frame does it afterwards, with the folds and the focus.

import { foldsShown } from "./folds.js";

const FOCUSABLE = "#main :is([data-step], a, button, summary, input, select, textarea)";
const all = (selector) => [...document.querySelectorAll(selector)];

/** The key of the entry on screen, once its view is whole. */
let shown = null;
/** The place that the view now being drawn will return to. */
let awaited = null;
/** Following a link takes the focus away before we hear of it. */
let focused = null;
/** Holds the place against parts that come late, until the reader does something. */
let holding = null;
/** Whether the reader did something since the view began to be drawn. */
let acted = false;

function leave() {
  holding?.disconnect();
  const folds = Object.fromEntries(foldsShown().map(([name, { open }]) => [name, open]));
  const place = { top: scrollY, focus: all(FOCUSABLE).indexOf(focused), folds };
  if (shown) sessionStorage.setItem(shown, JSON.stringify(place));
}

/** The folds come first, since they decide how long the page is. */
function restore({ top, focus, folds = {} }) {
  const unmet = new Map(Object.entries(folds));
  function settle() {
    for (const [name, fold] of foldsShown()) {
      fold.open = unmet.get(name) ?? fold.open;
      unmet.delete(name);
    }
    scrollTo(0, top);
    if (scrollY >= top - 1 && !unmet.size) holding.disconnect();
  }
  holding = new MutationObserver(settle);
  holding.observe(document.getElementById("main"), { childList: true, subtree: true });
  settle();
  all(FOCUSABLE)[focus]?.focus({ preventScroll: true });
}

/** Whether the frame will restore the scroll and the focus, so that a view should not set them. */
export const returning = () => awaited !== null;

/** Call before drawing a view. Call the result when the view is whole. */
export function arrive() {
  leave();
  [shown, acted] = [null, false];
  const entry = history.state?.entry ?? `place-${crypto.randomUUID()}`;
  history.replaceState({ entry }, "");
  awaited = JSON.parse(sessionStorage.getItem(entry));
  return () => {
    // Whoever went on reading a slow view is not pulled back.
    if (awaited && !(acted && scrollY)) restore(awaited);
    [shown, awaited] = [entry, null];
  };
}

/** What `j` and `k` stop at. */
export const steps = () => all("#main [data-step]").filter((one) => one.checkVisibility());

/** Focus the next or the previous step, going on from what is in view if the focus is not. */
export function step(by) {
  const stops = steps();
  const edge = Math.max(0, document.querySelector(".top").getBoundingClientRect().bottom);
  const box = (element) => element.getBoundingClientRect();
  const seen = (element) => box(element).bottom > edge && box(element).top < innerHeight;
  const active = document.activeElement;
  const at = stops.indexOf(active.closest("[data-step]"));
  let next;
  if (at >= 0) next = stops[at + by];
  else if (active.matches(FOCUSABLE) && seen(active)) {
    const follows = (one) => active.compareDocumentPosition(one) & Node.DOCUMENT_POSITION_FOLLOWING;
    next = by > 0 ? stops.find(follows) : stops.findLast((one) => !follows(one));
  } else if (by > 0) next = stops.find((one) => box(one).bottom > edge);
  else next = stops.findLast((one) => box(one).top < innerHeight);
  (next ?? (by < 0 ? document.querySelector("#main :is(input, [role=searchbox])") : null))?.focus();
}

function onAct() {
  acted = true;
  holding?.disconnect();
}

history.scrollRestoration = "manual";
addEventListener("focusin", ({ target }) => (focused = target));
addEventListener("pagehide", leave);
for (const act of ["wheel", "pointerdown", "keydown", "input"])
  addEventListener(act, onAct, { capture: true, passive: true });

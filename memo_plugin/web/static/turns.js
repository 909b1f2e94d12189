// The order of the actions that change something. Views reach it through `queued` in parts.js.

/** For how long a second click counts as a repeat: after the first, and after its action ends. */
const [REPEAT_MS, SETTLE_MS] = [500, 250];
const NEAR_PX = 6;

let queue = Promise.resolve();
/** The action that was given last, until it ends. */
let last = null;
/** The click that gave an action, for as long as a repeat of it could reach something else. */
let click = null;

/** Run `action` after those given before it. Given twice in a row before it ends, it runs once. */
export function inTurn(action, event) {
  if (last?.action === action) return last.ended;
  const { clientX: x, clientY: y, currentTarget: button, detail } = event ?? {};
  const own = event instanceof MouseEvent && detail ? { x, y, button, until: Infinity } : null;
  const given = performance.now();
  const ended = queue
    .then(() => action(event))
    .finally(() => {
      if (last?.ended === ended) last = null;
      if (own) own.until = Math.max(given + REPEAT_MS, performance.now() + SETTLE_MS);
    });
  [queue, last, click] = [ended.catch(() => {}), { action, ended }, own ?? click];
  return ended;
}

/** A double click's second half, or a click on what has just slid under a resting pointer. */
function isRepeat({ clientX, clientY, detail, target }) {
  if (!click || !detail || Math.hypot(clientX - click.x, clientY - click.y) > NEAR_PX) return false;
  return detail > 1 || (performance.now() < click.until && !click.button.contains(target));
}

function swallow(event) {
  event.preventDefault();
  event.stopPropagation();
}

function onPointer(event) {
  if (isRepeat(event)) swallow(event);
  else if (event.type === "click" && event.detail) click = null;
}

addEventListener("mousedown", onPointer, true);
addEventListener("click", onPointer, true);
// The focus moves on to the next item's button, which a held Enter would press in turn.
addEventListener(
  "keydown",
  (event) => event.repeat && event.key === "Enter" && event.target.matches("button") && swallow(event),
  true,
);

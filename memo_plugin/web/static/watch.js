// Keeps `state` current, and tells the view on screen.
//
// After each look, the view's root gets a `polled` event. Its `detail` has:
//   changed  anything stored may differ: sessions, messages, notes, documents, a pause, the settings
//   grew     the number of sessions, messages, notes or documents differs
//   synced   a sync has ended that the person asked for or could see running
//
// When the server stops answering, and when it is back, the root gets a `connection` event.
// Meanwhile `state.lost` is true, and the rest of `state` is as it was last heard.

import { api } from "./api.js";
import { fill, h } from "./dom.js";
import { named } from "./names.js";
import { badge, moment, sentence } from "./parts.js";
import { state } from "./route.js";

const COUNTS = ["sessions", "messages", "notes", "documents"];
const PAUSED = "Memo is paused: nothing said now is remembered or recorded. `memo resume` ends it.";
const SILENT = "Memo does not answer. See whether `memo ui` was suspended in its terminal.";
const PATIENCE = 10_000;
const byId = (id) => document.getElementById(id);
const busy = ({ sync }) => Boolean(sync?.running || sync?.team);

/** How far the running sync has come. */
export function reading() {
  const { done, total } = state.sync;
  return `Reading sessions${total ? ` ${Math.floor((100 * done) / total)}%` : ""}`;
}

let timer;
let queue = Promise.resolve();
let heard;

function tell(name, detail) {
  document.querySelector(".view")?.dispatchEvent(new CustomEvent(name, { detail, bubbles: true }));
}

/** Only a change is drawn, since a screen reader would say it again at each look. */
function announce(text, tone) {
  if (byId("banner").textContent !== text.replaceAll("`", ""))
    fill(byId("banner"), text && h(`p.${tone}`, sentence(text)));
}

function connect(lost) {
  if (lost === Boolean(state.lost)) return;
  state.lost = lost;
  tell("connection");
}

function lose(reason) {
  fill(byId("syncing"), badge("Not connected", "bad"));
  announce(`${reason} It last answered on ${moment(heard)}.`, "bad");
  connect(true);
}

async function look(sync) {
  clearTimeout(timer);
  const before = { ...state };
  // A suspended server accepts a request, and never answers it.
  const patience = heard && setTimeout(lose, PATIENCE, SILENT);
  try {
    Object.assign(state, await api("state", { sync }));
  } catch (error) {
    if (!heard) throw error;
    lose(error.message);
    timer = setTimeout(poll, 5000);
    return;
  } finally {
    clearTimeout(patience);
  }
  heard = Date.now();
  state.names = named([state.here, ...state.projects.map(({ path }) => path)]);
  const running = state.sync?.running;
  fill(byId("syncing"), running && state.sync.total && reading());
  announce(state.paused ? PAUSED : "", "warn");
  connect(false);
  const detail = {
    changed: before.revision !== state.revision,
    grew: COUNTS.some((name) => before[name] !== state[name]),
    synced: !running && Boolean(sync || busy(before)),
  };
  tell("polled", detail);
  timer = setTimeout(poll, busy(state) ? 1000 : document.hidden ? 15_000 : 5000);
}

/** Look now, and with `sync` read the logs first. One at a time, so no old answer comes last. */
export function poll(sync = false) {
  return (queue = queue.then(() => look(sync)));
}

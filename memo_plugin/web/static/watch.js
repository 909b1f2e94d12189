// Keeps `state` current, and tells the view on screen.
//
// After each look, the view's root gets a `polled` event. Its `detail` has:
//   changed  anything stored may differ: sessions, messages, notes, documents, a pause, the settings
//   grew     the number of sessions, messages, notes or documents differs
//   synced   a sync has ended that the person asked for or could see running

import { api } from "./api.js";
import { fill, h } from "./dom.js";
import { named } from "./names.js";
import { sentence } from "./parts.js";
import { state } from "./route.js";

const COUNTS = ["sessions", "messages", "notes", "documents"];
const PAUSED = "Memo is paused: nothing said now is remembered or recorded. `memo resume` ends it.";
const byId = (id) => document.getElementById(id);
const busy = ({ sync }) => Boolean(sync?.running || sync?.team);

let timer;
let queue = Promise.resolve();

async function look(sync) {
  clearTimeout(timer);
  const before = { ...state };
  try {
    Object.assign(state, await api("state", { sync }));
  } catch (error) {
    if (!before.revision) throw error;
    fill(byId("syncing"), "Not connected");
    fill(byId("banner"), h("p.bad", sentence(error.message)));
    timer = setTimeout(poll, 5000);
    return;
  }
  state.names = named([state.here, ...state.projects.map(({ path }) => path)]);
  const { running, done, total } = state.sync ?? {};
  fill(
    byId("syncing"),
    running && total && `Reading sessions ${Math.floor((100 * done) / total)}%`,
  );
  // A screen reader would say it again at each look.
  if (byId("banner").textContent !== (state.paused ? PAUSED.replaceAll("`", "") : ""))
    fill(byId("banner"), state.paused && h("p.warn", sentence(PAUSED)));
  const detail = {
    changed: before.revision !== state.revision,
    grew: COUNTS.some((name) => before[name] !== state[name]),
    synced: !running && Boolean(sync || busy(before)),
  };
  document
    .querySelector(".view")
    ?.dispatchEvent(new CustomEvent("polled", { detail, bubbles: true }));
  timer = setTimeout(poll, busy(state) ? 1000 : 15000);
}

/** Look now, and with `sync` read the logs first. One at a time, so no old answer comes last. */
export function poll(sync = false) {
  return (queue = queue.then(() => look(sync)));
}

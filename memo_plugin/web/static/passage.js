// A link to a passage names it by its first and last words, and the conversation finds it by them.

import { link } from "./route.js";

/** Snippets lose spaces and Markdown, so only letters and digits are compared. */
const GAP = "[^\\p{L}\\p{N}]*";
const LETTERS = /[\p{L}\p{N}]/gu;
/** What rendered Markdown has no text for: an item's number, a fence's language and an address. */
const UNSHOWN = /^\d+[.)] |```\w+|\]\(https?:[^\s)]*/gm;
const LENGTHS = [200, 40, 16];
/** Enough to tell a passage from the others of its message. */
const [FIRST_CHARS, LAST_CHARS] = [100, 40];

/** The link that opens a hit's message with its snippet in sight and marked. */
export function passageLink({ sessionId, seq, snippet = "" }, q) {
  const chars = [...snippet.replace(/^…|…$/g, "").trim()];
  const at = chars.slice(0, FIRST_CHARS).join("");
  const until = chars.length > FIRST_CHARS && chars.slice(-LAST_CHARS).join("");
  return link("session", { id: sessionId, seq, q, at, until });
}

/** The passage may begin in what is not shown, so its pieces are tried too. */
function search(text, words) {
  const spellings = [words, words.replace(UNSHOWN, "")].map((one) => one.match(LETTERS) ?? []);
  for (const length of LENGTHS)
    for (const letters of spellings) {
      const last = Math.max(0, Math.min(letters.length, LENGTHS[0]) - length);
      for (let start = 0; letters.length && start <= last; start += 4) {
        const found = new RegExp(letters.slice(start, start + length).join(GAP), "u").exec(text);
        if (found) return found;
      }
    }
  return null;
}

/** The range of a message from the words `at` to the words `until`, or null. */
function passage(message, { at: first, until = "" }) {
  // A command may spell out the error that it then prints, so its output is looked at first.
  const parts = [...message.querySelectorAll(".prose, .failure")].reverse();
  const matches = parts.map((part) => [part, search(part.textContent, first)]);
  const letters = ([, found]) => found?.[0].match(LETTERS).length ?? 0;
  const [element, found] = matches.reduce((best, one) => (letters(one) > letters(best) ? one : best));
  if (!found) return null;
  const start = found.index;
  const last = search(element.textContent.slice(start), until);
  const end = start + Math.max(found[0].length, last ? last.index + last[0].length : 0);
  const range = new Range();
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let at = 0; at < end; at += walker.currentNode.length) {
    const node = walker.nextNode();
    if (at <= start) range.setStart(node, Math.min(start - at, node.length));
    range.setEnd(node, Math.min(end - at, node.length));
  }
  return range;
}

/** Mark the passage that a link names, and return its range. A mark ends when its text is redrawn. */
export function mark(message, params) {
  const range = message && params.at ? passage(message, params) : null;
  CSS.highlights.set("passage", range ? new Highlight(range) : new Highlight());
  return range;
}

/** Bring a message into view, at its passage if it has one, or else at its first marked word. */
export function reveal(message, range) {
  message.focus({ preventScroll: true });
  message.scrollIntoView({ block: message.offsetHeight < innerHeight / 2 ? "center" : "start" });
  const word = message.querySelector(".failure mark") ?? message.querySelector("mark");
  const box = (range ?? word)?.getBoundingClientRect();
  if (box?.bottom > innerHeight * 0.8) scrollBy(0, box.top - innerHeight * 0.3);
}

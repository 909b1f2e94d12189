// Finds the passage of a message that a link names by its first words.

/** Snippets lose spaces and Markdown, so only letters and digits are compared. */
const GAP = "[^\\p{L}\\p{N}]*";
const LENGTHS = [200, 40, 16];

/** The passage may begin in what is not shown, such as an address, so its pieces are tried too. */
function search(text, words) {
  const letters = words.match(/[\p{L}\p{N}]/gu)?.slice(0, LENGTHS[0]) ?? [];
  for (const length of LENGTHS) {
    const last = Math.max(0, letters.length - length);
    for (let start = 0; letters.length && start <= last; start += 4) {
      const found = new RegExp(letters.slice(start, start + length).join(GAP), "u").exec(text);
      if (found) return found;
    }
  }
  return null;
}

/** The range of `element` that holds the words, or null. */
export function passage(element, words) {
  const found = search(element.textContent, words);
  if (!found) return null;
  const [start, end] = [found.index, found.index + found[0].length];
  const range = new Range();
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  for (let at = 0; at < end; at += walker.currentNode.length) {
    const node = walker.nextNode();
    if (at <= start) range.setStart(node, Math.min(start - at, node.length));
    range.setEnd(node, Math.min(end - at, node.length));
  }
  return range;
}

/** Bring a message into view, at its passage if it has one, or else at its first marked word. */
export function reveal(message, range) {
  message.focus({ preventScroll: true });
  message.scrollIntoView({ block: message.offsetHeight < innerHeight / 2 ? "center" : "start" });
  const box = (range ?? message.querySelector("mark"))?.getBoundingClientRect();
  if (box?.bottom > innerHeight * 0.8) scrollBy(0, box.top - innerHeight * 0.4);
}

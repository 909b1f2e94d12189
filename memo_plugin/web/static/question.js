// The box for a question. It is a textarea, since an input drops a pasted error's line breaks.

import { h } from "./dom.js";

const MOST_ROWS = 8;

/** Enter submits its form, and Shift+Enter breaks the line. */
export function questionBox(attributes, text = "") {
  function fit() {
    box.rows = Math.min(MOST_ROWS, box.value.split("\n").length);
    box.classList.toggle("pasted", box.rows > 1);
  }
  function onkeydown(event) {
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
      event.preventDefault();
      box.form.requestSubmit();
    }
    // Only from the last line does the arrow go on to the hits.
    if (event.key === "ArrowDown" && box.value.includes("\n", box.selectionEnd)) {
      event.stopPropagation();
    }
  }
  const plain = { wrap: "off", autocomplete: "off", spellcheck: "false", enterkeyhint: "search" };
  const box = h("textarea.question", { ...plain, ...attributes, oninput: fit, onkeydown });
  box.value = text;
  fit();
  return box;
}

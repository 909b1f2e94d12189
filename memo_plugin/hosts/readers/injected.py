"""Removes the text that hosts add to a prompt, which no person typed."""

import re

#: The element that holds the text of Memo's own hooks.
RECALL_TAG = "memo-recall"


def without(text: str, tags: str) -> str:
    """Remove the elements whose names match ``tags``.

    Hosts begin them on a line of their own or right after another. A tag within a sentence, or
    one that is never closed, is a person's mention of it.
    """
    if "<" not in text:
        return text.strip()
    kept, at = [], 0
    unclosed = set()
    for found in re.finditer(rf"<({tags})(?: [^<>\n]{{0,500}})?>", text):
        start, name = found.start(), found[1]
        if start < at or name in unclosed:
            continue
        before = text[max(at, start - 80) : start].rstrip(" \t")
        if before and not before.endswith("\n"):
            continue
        if (end := text.find(f"</{name}>", start)) < 0:
            unclosed.add(name)
            continue
        kept.append(text[at:start])
        at = end + len(name) + 3
    return "".join([*kept, text[at:]]).strip()

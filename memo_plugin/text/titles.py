"""What stands in for a session's title when its host gives none."""

from memo_plugin.text import redact

_OPENING_CHARS = 100


def opening(text: str) -> str:
    """The start of a prompt, on one line."""
    words = " ".join(text[: 10 * _OPENING_CHARS].split())
    if len(words) <= _OPENING_CHARS:
        return words
    whole = words[:_OPENING_CHARS].rpartition(" ")[0]
    # A mark that straddles the cut is kept whole, since titles are checked against it.
    ends = [words.find(mark, len(whole)) for mark in (redact.MARK, redact.PRIVATE)]
    if marked := [at for at in ends if 0 <= at <= _OPENING_CHARS]:
        return words[: words.index("]", min(marked)) + 1]
    return whole if len(whole) >= _OPENING_CHARS - 20 else words[:_OPENING_CHARS]


def copies_opening(opening: str, title: str) -> bool:
    """Whether a title copies the opening prompt and may reach into what was redacted there."""
    marks = [at for mark in (redact.MARK, redact.PRIVATE) if (at := opening.find(mark)) >= 0]
    if marks:
        return len(title) > min(marks) and title.startswith(opening[: min(marks)])
    return len(title) > len(opening) >= _OPENING_CHARS - 20 and title.startswith(opening)

"""How a session ended, in the assistant's own words."""

from memo_plugin.text.matches import passage

#: A last reply such as "Pushed." says less than the report before it.
_REPORT_CHARS, _LAST_REPLIES = 80, 3


def outcome(replies: list[str], chars: int) -> str:
    """The start of the assistant's last report."""
    last = replies[-_LAST_REPLIES:]
    if not last:
        return ""
    if len(last[-1]) >= _REPORT_CHARS:
        return passage(last[-1], 0, 0, chars)
    reports = [text for text in last[:-1] if len(text) >= _REPORT_CHARS]
    ending = " ".join(last[-1].split())
    if not reports or chars < 2 * len(ending) + _REPORT_CHARS:
        return passage(ending, 0, 0, chars)
    return f"{passage(reports[-1], 0, 0, chars - len(ending) - 3)} … {ending}"

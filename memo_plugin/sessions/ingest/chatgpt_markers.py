"""The markers that ChatGPT leaves in a reply where its page draws a name, a link or a widget."""

import json
import re
from collections import Counter
from typing import Any

from memo_plugin.hosts.readers.fields import mapping, string
from memo_plugin.text.patterns import lazy

# A reply that was stopped may end within a marker.
_MARKER = lazy("\ue200(\\w+)(?:\ue202([^\ue200\ue201]*))?(?:\ue201|\\Z)")
#: Older citations, and the bounds of a passage that a citation covers.
_TRACES = lazy(
    r"【\d[^】†]{0,20}†[^】]{0,200}】|:contentReference\[oaicite:\d+\]\{index=\d+\}|[\ue203\ue204]"
)


def resolved(text: str, references: Any, left_out: Counter[str]) -> str:
    """A reply as its page reads. ``references`` are the message's ``content_references``."""
    listed = map(mapping, references if isinstance(references, list) else ())
    alternatives = {string(one.get("matched_text")): string(one.get("alt")) for one in listed}

    def words(marker: re.Match[str]) -> str:
        if marker[1].endswith("cite"):
            left_out["citation"] += 1
            return ""
        found = _label(marker[1], marker[2] or "") or alternatives.get(marker[0])
        left_out["widget"] += not found
        return found or ""

    return _TRACES.sub("", _MARKER.sub(words, text))


def _label(kind: str, body: str) -> str | None:
    if kind in ("url", "link", "link_title", "video"):
        title, _, target = body.partition("\ue202")
        return f"[{title}]({target})" if "://" in target else title
    try:
        value = json.loads(body)
        if kind.endswith("entity"):
            return string(value[1])
        if kind == "products":
            return ", ".join(one[1] for one in value["selections"])
        [(widget, fields)] = value.items()
        return string(fields["content"]) if "math" in widget else None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None

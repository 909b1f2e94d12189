"""Kubernetes Secrets, whose every value is secret whatever its name."""

from collections.abc import Iterator

from memo_plugin.text.redact.spans import Span, compiled
from memo_plugin.text.redact.values import is_stand_in

_KIND = r"kind: *+[\"']?Secret\b"
_DOCUMENT = r"(?:(?!---)[^\n]*+\n?)++"
_DATA = r"(?m)^( *+)(?:data|stringData): *+\r?((?:\n\1 [^\n]*+)++)"
_ENTRY = r"(?m)^( ++)[\w.-]++: *+(?:[|>][-+]?\r?\n\1 ++(.++(?:\n\1 .*+)*+)|[\"']?([^\s\"']{4,}+))"


def manifest_secrets(text: str) -> Iterator[Span]:
    if not compiled(_KIND).search(text):
        return
    # A ConfigMap in the same file has data too.
    for document in compiled(_DOCUMENT).finditer(text):
        if not compiled(_KIND).search(document[0]):
            continue
        for data in compiled(_DATA).finditer(text, *document.span()):
            for entry in compiled(_ENTRY).finditer(text, *data.span(2)):
                group = 2 if entry[2] else 3
                if not is_stand_in(entry[group]):
                    yield entry.span(group)

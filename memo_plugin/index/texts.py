"""The texts that an index is built from."""

from typing import NamedTuple

#: The kind of a text that nobody said in a conversation: a note, a document's part, or code.
TEXT = 15


class Document(NamedTuple):
    """One text to index. Those of one ``group`` (from 1) are ranked together."""

    number: int
    group: int
    seq: int
    kind: int
    time: int
    text: str
    rewound: bool = False

"""Replays a log of either format into its header and all the messages that it has ever held.

Gemini CLI also logs what it does to the model's context: it drops messages, shortens results and
repeats the latest turns after a summary. None of that changes what was said, so patches are not
applied.
"""

from dataclasses import dataclass, field
from pathlib import Path

from memo_plugin.hosts.gemini.tools import parts
from memo_plugin.hosts.readers.fields import moment
from memo_plugin.hosts.readers.jsonl import Lines, load_json
from memo_plugin.model import Json

#: Stands in for a reply that never came.
INTERRUPTED = "[The previous response was interrupted before it completed.]"


@dataclass
class Chat:
    """One log's contents."""

    header: Json = field(default_factory=dict)
    #: By id, in the order of their first appearance.
    messages: dict[str, Json] = field(default_factory=dict)
    #: The ids of those that were written while the context was rebuilt, and may be repeats.
    rebuilt: set[str] = field(default_factory=set)
    rewound: list[tuple[int, int]] = field(default_factory=list)
    #: The times between which the title was set.
    titled: tuple[int | None, int | None] = (None, None)
    problems: list[str] = field(default_factory=list)
    has_unknown_rows: bool = False
    _latest: int = 0
    _rebuilding: bool = False

    def follow(self, row: object) -> None:
        match row:
            case {"$rewindTo": str(id)}:
                if first := moment(self.messages.get(id, {}).get("timestamp")):
                    self.rewound.append((first, self._latest))
                self._rebuilding = False
            case {"$patch": dict()}:
                self._rebuilding = False
            case {"$set": dict(fields)}:
                self._set(fields)
            case dict({"id": str(id), "type": str()}):
                self._add(id, row)
            case dict({"sessionId": str()}):
                self.header |= row
                for message in parts(self.header.pop("messages", None)):
                    self.follow(message)
            case _:
                self.has_unknown_rows = True

    def _set(self, fields: Json) -> None:
        if "summary" in fields:
            self.titled = (self._latest or None, None)
        self.header |= fields
        # Earlier versions log the whole context in place of a patch.
        for message in parts(self.header.pop("messages", None)):
            if isinstance(id := message.get("id"), str) and id not in self.messages:
                self.rebuilt.add(id)
                self.follow(message)
            self._rebuilding = False

    def _add(self, id: str, message: Json) -> None:
        if id not in self.messages:
            self._note_rebuilding(id, message)
        self.messages[id] = message
        self._latest = max(self._latest, moment(message.get("timestamp")) or 0)
        if self.titled[0] and not self.titled[1] and self._latest > self.titled[0]:
            self.titled = (self.titled[0], self._latest)

    def _note_rebuilding(self, id: str, message: Json) -> None:
        """A reply that no model gave shows a rebuilding, which began with the message before."""
        if message["type"] == "gemini":
            content = message.get("content")
            made_up = isinstance(content, list) and "model" not in message
            self._rebuilding = made_up and content != [{"text": INTERRUPTED}]
            before = next(reversed(self.messages), None)
            if self._rebuilding and before and self.messages[before]["type"] == "user":
                self.rebuilt.add(before)
        if self._rebuilding:
            self.rebuilt.add(id)


def load(path: Path) -> Chat:
    chat = Chat()
    if path.suffix == ".json":
        chat.follow(load_json(path))
        return chat
    with Lines(path) as lines:
        for row in lines:
            chat.follow(row)
        chat.problems = lines.problems
    return chat

"""A host's configuration file, changed by splicing its text so that every other byte stays."""

import re
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

from msgspec import Struct

from memo_plugin.errors import Invalid, Refused
from memo_plugin.model import Json

#: The way to a value: names in maps, and positions in lists.
Keys = tuple[str | int, ...]

BOM = "\ufeff"
MEND = "Mend it and try again."
_EMPTY_VALUE = r"[\s\[\]{}]*|null|~"


class Trace(Struct, omit_defaults=True):
    """What was added to make room for Memo, so that it can be taken out again."""

    created: bool = False
    #: What was appended to make the file a document.
    seed: str = ""
    #: How each empty container was spelled, or ``None`` if it was not there.
    containers: dict[str, str | None] = {}


class Unreadable(Exception):
    """The text is not in its format, from this line on."""

    def __init__(self, line: int | None) -> None:
        self.line = line


class Config(ABC):
    """The text of one configuration file, with the edits made to it so far.

    Each edit is parsed again and compared with what was meant, before it is accepted.
    """

    format: str

    def __init__(self, path: Path, text: str | None, trace: Trace) -> None:
        self.path, self.trace, self._original = path, trace, text
        self._bom = BOM if text and text.startswith(BOM) else ""
        self.text = (text or "").removeprefix(BOM)
        ending = re.search(r"\r\n|\n|\r", self.text)
        self.newline = ending[0] if ending else "\n"
        try:
            self._data = self._load(self.text)
        except Unreadable as error:
            where = f" at line {error.line}" if error.line else ""
            problem = f"{path} is not valid {self.format}{where}, and was left alone."
            raise Invalid(problem, culprit=path, hint=MEND) from None
        self.section((), dict)

    def get(self, keys: Keys) -> Any:
        value = self._data
        for key in keys:
            held = range(len(value)) if isinstance(value, list) else value
            if not isinstance(value, dict | list) or key not in held:
                return None
            value = value[key]  # type: ignore[index]
        return value

    def section(self, keys: Keys, kind: type) -> Any:
        """A map or a list that Memo must write in. One that is missing is empty."""
        if keys:
            self.section(keys[:-1], dict)
        value = self.get(keys)
        if value is not None and not isinstance(value, kind):
            name = f'"{_name(keys)}"' if keys else "the top level"
            shape = "a list" if kind is list else "a map of names to values"
            raise Invalid(f"In {self.path}, {name} must be {shape}.", culprit=self.path, hint=MEND)
        return value or kind()

    def put(self, keys: Keys, value: Any) -> None:
        """Set a value, making the containers above it. A position past a list's end appends."""
        if self.get(keys) == value:
            return
        if self._data is None or (self._original is None and not self.text):
            self._begin()
        parent, key = self.get(keys[:-1]), keys[-1]
        if parent is None:
            self._note_absent(keys[:-1])
            self.put(keys[:-1], [value] if isinstance(key, int) else {key: value})
        elif self._holds(keys):
            self._accept(self._replace(keys, value), _with(self._data, keys, value))
        else:
            if not parent:
                self._note_empty(keys[:-1])
            self._accept(self._insert(keys, value), _with(self._data, keys, value))

    def update(self, keys: Keys, fields: Json) -> None:
        """Field by field, so that what the user has added to an entry stays."""
        for name, value in fields.items():
            self.put((*keys, name), value)

    def remove(self, keys: Keys) -> None:
        """Remove a value, and put the containers that it leaves empty back as they were."""
        if self._holds(keys):
            self._accept(self._cut(keys), _with(self._data, keys, None))
        above = keys[:-1]
        if self.get(above) or _name(above) not in self.trace.containers:
            return
        spelling = self.trace.containers.pop(_name(above))
        span = self._span(above) if self._holds(above) else None
        if span and not re.fullmatch(_EMPTY_VALUE, self.text[span[0] : span[1]]):
            return  # the user has written a comment in it
        if spelling is None:
            self.remove(above)
        elif span:
            self._accept(self.text[: span[0]] + spelling + self.text[span[1] :], self._data)

    def result(self) -> str | None:
        """The file's new text, or ``None`` if there should be no file."""
        text, seed = self.text, self.trace.seed
        if self._bom + text == (self._original or ""):
            return self._original
        if text.endswith(seed) and _bare(self._data) == _bare(self._load(seed)):
            text, created = text.removesuffix(seed), self.trace.created
            self.trace.seed, self.trace.created = "", False
            if created and not text:
                return None
        return self._bom + text

    def _begin(self) -> None:
        seed = self._seed()
        if self.text and not self.text.endswith(("\n", "\r")):
            seed = self.newline + seed
        self.trace.created, self.trace.seed = self._original is None, seed
        self.text += seed
        self._data = self._load(self.text)

    def _holds(self, keys: Keys) -> bool:
        if not keys:
            return True
        parent = self.get(keys[:-1]) or ()
        return keys[-1] in (range(len(parent)) if isinstance(parent, list) else parent)

    def _note_absent(self, keys: Keys) -> None:
        if self._holds(keys):
            self._note_empty(keys)
        else:
            self.trace.containers[_name(keys)] = None

    def _note_empty(self, keys: Keys) -> None:
        self.trace.containers.pop(_name(keys), None)
        span = self._span(keys)
        if span and re.fullmatch(_EMPTY_VALUE, spelling := self.text[span[0] : span[1]]):
            self.trace.containers[_name(keys)] = spelling

    def _accept(self, text: str, meant: Any) -> None:
        try:
            text.encode()
            data = self._load(text)
        except UnicodeError:
            raise Invalid(
                f"{self.path} cannot hold a path that is not valid Unicode.",
                culprit=self.path,
                hint="Move Memo's home or its Python, and try again.",
            ) from None
        except Unreadable:
            raise self._unsafe() from None
        if _bare(data) != _bare(meant):
            raise self._unsafe()
        self.text, self._data = text, data

    def _unsafe(self) -> Refused:
        return Refused(
            f"Cannot edit {self.path} safely, so it was left alone.",
            culprit=self.path,
            hint=f"Write its servers and hooks as plain {self.format}, with no repeated key or "
            "alias, and try again.",
        )

    @abstractmethod
    def _load(self, text: str) -> Any:
        """The values, or ``None`` if there is no document. Raises ``Unreadable``."""

    @abstractmethod
    def _seed(self) -> str:
        """The least that the host takes for a document."""

    @abstractmethod
    def _span(self, keys: Keys) -> tuple[int, int] | None:
        """Where a value is written, if that is one stretch of the text."""

    @abstractmethod
    def _insert(self, keys: Keys, value: Any) -> str:
        """The text with a new last item in the container above ``keys``."""

    @abstractmethod
    def _replace(self, keys: Keys, value: Any) -> str: ...

    @abstractmethod
    def _cut(self, keys: Keys) -> str: ...


def maps_in(items: Any) -> list[tuple[int, Json]]:
    """The maps in a list, with their positions."""
    listed = items if isinstance(items, list) else []
    return [(at, item) for at, item in enumerate(listed) if isinstance(item, dict)]


def line_start(text: str, index: int) -> int:
    return max(text.rfind("\n", 0, index), text.rfind("\r", 0, index)) + 1


def cut_lines(text: str, start: int, end: int) -> str:
    """Cut whole lines. A text that had no final line ending gets none."""
    if end >= len(text) and not text.endswith(("\n", "\r")):
        return text[:start].removesuffix("\n").removesuffix("\r")
    return text[:start] + text[end:]


def add_lines(text: str, at: int, lines: list[str], newline: str) -> str:
    """The inverse of ``cut_lines``."""
    if at and text[at - 1] not in "\r\n":
        return text[:at] + "".join(newline + line for line in lines) + text[at:]
    return text[:at] + "".join(line + newline for line in lines) + text[at:]


def _name(keys: Keys) -> str:
    return ".".join(map(str, keys))


def _with(data: Any, keys: Keys, value: Any) -> Any:
    if not keys:
        return value
    key = keys[0]
    if isinstance(key, int):
        inner = data[key] if key < len(data) else None
        return [*data[:key], _with(inner, keys[1:], value), *data[key + 1 :]]
    return {**data, key: _with(data.get(key), keys[1:], value)}


def _bare(data: Any) -> Any:
    """Without what is empty, since YAML and TOML lose a container with its last item."""
    if isinstance(data, list):
        return [item for item in map(_bare, data) if item is not None] or None
    if isinstance(data, dict):
        kept: Json = {key: _bare(value) for key, value in data.items()}
        return {key: value for key, value in kept.items() if value is not None} or None
    return data

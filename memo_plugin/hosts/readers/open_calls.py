"""Pairs tool calls with their results, for hosts that log the two apart."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from memo_plugin.hosts.readers.conversation import Conversation
from memo_plugin.hosts.readers.fields import RECALL_TAG, absolute, without_tags


def text_of(content: Any) -> str:
    """The text of a string or a list of content blocks, without images and reasoning."""
    if isinstance(content, str):
        return content
    texts = []
    for block in content if isinstance(content, list) else ():
        match block:
            case {"type": "text", "text": str(text)}:
                texts.append(text)
    return "\n".join(texts)


class Command(NamedTuple):
    """What a call of a shell tool asks for."""

    text: str
    #: Where it runs, if the call names a folder.
    folder: str | None = None
    #: Its result says only that it has started.
    background: bool = False


class Rewrite(NamedTuple):
    """What a call of an editing tool asks for."""

    path: str
    #: Each is the text that goes and the text that comes.
    changes: Sequence[tuple[Any, Any]]


class OpenCalls:
    """The calls that await a result. It tells the conversation of each as it begins and ends."""

    def __init__(self, talk: Conversation) -> None:
        self._talk = talk
        self._open: dict[str, tuple[Command | Rewrite, int | None]] = {}

    def begin(self, call: str, work: Command | Rewrite | None, time: int | None) -> None:
        self._open.pop(call, None)
        if work:
            self._open[call] = work, time
        if isinstance(work, Command):
            with self._within(work.folder):
                self._talk.began(_name(call, time), work.text, time)

    def end(
        self, call: str, output: str, ended: int | None, *, failed: bool, exit: int | None
    ) -> None:
        """``exit`` is that of a failure. Without one, the command was refused or cut short."""
        work, time = self._open.pop(call, (None, None))
        name = _name(call, time)
        if isinstance(work, Command):
            status = exit if failed or work.background else 0
            output = without_tags(output, RECALL_TAG)
            with self._within(work.folder):
                self._talk.ran(name, work.text, time, exit=status, output=output, ended=ended)
        elif work and not failed:
            for number, (old, new) in enumerate(work.changes):
                self._talk.edited(
                    f"{name} {number}", work.path, time, old=text_of(old), new=text_of(new)
                )

    @contextmanager
    def _within(self, folder: str | None) -> Iterator[None]:
        before = self._talk.cwd
        self._talk.cwd = absolute(folder, before) if folder else before
        yield
        self._talk.cwd = before


def _name(call: str, time: int | None) -> str:
    """Some models number their calls afresh in each turn."""
    return f"{time} {call}"

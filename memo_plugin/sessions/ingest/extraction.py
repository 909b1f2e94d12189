"""From an action as a log has it to the little that is kept of it."""

from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from memo_plugin.hosts.readers.fields import absolute
from memo_plugin.model import MAX_COMMAND_CHARS, Action, Message
from memo_plugin.sessions.ingest.masking import Cleaner
from memo_plugin.store.action_table import Kind, StoredAction
from memo_plugin.text import commits, failures, fingerprints, shell, verdicts
from memo_plugin.text.commands import command_text

#: A generated file may be huge, and nobody asks why its ten-thousandth line is there.
_MAX_EDIT_CHARS = 500_000
_MAX_NAMES = 200


class ArrivingAction(NamedTuple):
    """An action to store, with what the gate needs to know. ``raw`` has lost its own text."""

    raw: Action
    #: Names it within its session.
    name: str
    action: StoredAction


def distil(raw: Action, clean: Cleaner) -> tuple[list[ArrivingAction], list[Message]]:
    """What is stored of it, and a message for each commit, since that is prose worth finding."""
    done: list[ArrivingAction] = []
    said: list[Message] = []
    if raw.kind == "edit":
        done.append(ArrivingAction(raw, raw.id, _edit(raw, clean)))
    elif command := command_text(raw.command):
        output = failures.window(raw.output)
        done.append(ArrivingAction(raw, raw.id, _command(raw, command, output, clean)))
        for at, commit in enumerate(commits.made(raw.command, output, raw.exit)):
            name, text = f"{raw.id} commit {at}", clean(commit.message, raw)
            subject = text.partition("\n")[0][:MAX_COMMAND_CHARS]
            done.append(
                ArrivingAction(
                    raw, name, _action(raw, Kind.COMMIT, subject, hash=commit.hash or "")
                )
            )
            said.append(_commit_message(raw, name, f"{commit.hash or ''} {text}".strip()))
        done += _heredocs(raw, clean)
    raw.command = raw.output = raw.old = raw.new = ""
    return done, said


def _action(raw: Action, kind: Kind, text: str, hash: str = "") -> StoredAction:
    return StoredAction(0, 0, b"", kind, int(raw.time), text, hash=hash)


def _edit(raw: Action, clean: Cleaner) -> StoredAction:
    old, new = (clean(text[:_MAX_EDIT_CHARS], raw) for text in (raw.old, raw.new))
    action = _action(raw, Kind.EDIT, raw.path)
    # An edit quotes lines around the change, which it did not write.
    action.added, action.removed = fingerprints.changed_lines(old, new)
    names = [name for name in fingerprints.code_names(new) if name not in old][:_MAX_NAMES]
    action.names = fingerprints.packed([fingerprints.name(name) for name in names])
    return action


def _heredocs(raw: Action, clean: Cleaner) -> Iterator[ArrivingAction]:
    """A file that a command filled from a heredoc is an edit. One that never ended is none."""
    for at, (target, text) in enumerate(shell.written_files(raw.command)):
        if raw.exit is not None and (path := absolute(target, raw.cwd)):
            mark = raw.mark and f"{raw.mark} file {at}"
            edit = replace(raw, kind="edit", path=path, mark=mark, command="", output="")
            yield ArrivingAction(edit, f"{raw.id} file {at}", _edit(replace(edit, new=text), clean))


def _command(raw: Action, command: str, output: str, clean: Cleaner) -> StoredAction:
    action = _action(raw, Kind.COMMAND, clean(command, raw)[:MAX_COMMAND_CHARS])
    action.exit = raw.exit if raw.exit is None or abs(raw.exit) < 2**32 else 1
    verdict = verdicts.verdict(raw.command, output, action.exit)
    if verdict == "passed":
        action.exit = 0
    action.masked = verdict == "unknown" or (verdict == "failed" and not action.exit)
    if verdict == "failed":
        # Redacted whole, since a secret is often known by the line before it.
        action.failure = failures.salient_lines(clean(output, raw))
    return action


def commit_mark(raw: Action, name: str) -> str | None:
    """A fork's copy has a new time, so one that the command's id holds is no part of the mark."""
    return raw.mark and f"{raw.mark} {name.replace(f' {raw.time} ', ' ')}"


def _commit_message(raw: Action, name: str, text: str) -> Message:
    return Message(
        role="commit",
        text=text,
        time=int(raw.time),
        id=name,
        cwd=raw.cwd,
        branch=raw.branch,
        mark=commit_mark(raw, name),
        copied=raw.copied,
        between=raw.between,
        activity=True,
    )

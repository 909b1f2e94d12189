"""From an action as a log has it to the little that is kept of it."""

from collections.abc import Sequence
from typing import NamedTuple

from memo_plugin.model import MAX_COMMAND_CHARS, Action, Message
from memo_plugin.store.actions import Deed, Kind
from memo_plugin.text import failures, fingerprints, shell
from memo_plugin.text.commands import command_text
from memo_plugin.text.redact import storable

#: A generated file may be huge, and nobody asks why its ten-thousandth line is there.
_MAX_EDIT_CHARS = 500_000
_MAX_NAMES = 200


class Done(NamedTuple):
    """A deed with what the gate needs to know. The action's own text has been dropped."""

    action: Action
    #: Names it within its session.
    name: str
    deed: Deed


def distil(action: Action, patterns: Sequence[str]) -> tuple[list[Done], list[Message]]:
    """The deeds of an action, and a message for each commit, since that is prose worth finding."""
    done: list[Done] = []
    said: list[Message] = []
    if action.kind == "edit":
        done.append(Done(action, action.id, _edit(action, patterns)))
    elif command := command_text(action.command):
        output = failures.window(action.output)
        done.append(Done(action, action.id, _command(action, command, output, patterns)))
        for at, commit in enumerate(shell.commits(action.command, output, action.exit)):
            name, text = f"{action.id} commit {at}", storable(commit.message, patterns)
            subject = text.partition("\n")[0][:MAX_COMMAND_CHARS]
            done.append(
                Done(action, name, _deed(action, Kind.COMMIT, subject, hash=commit.hash or ""))
            )
            said.append(_commit_message(action, name, f"{commit.hash or ''} {text}".strip()))
    action.command = action.output = action.old = action.new = ""
    return done, said


def _deed(action: Action, kind: Kind, text: str, hash: str = "") -> Deed:
    return Deed(0, 0, b"", kind, int(action.time), text, hash=hash)


def _edit(action: Action, patterns: Sequence[str]) -> Deed:
    old, new = (storable(text[:_MAX_EDIT_CHARS], patterns) for text in (action.old, action.new))
    deed = _deed(action, Kind.EDIT, action.path)
    # An edit quotes lines around the change, which it did not write.
    deed.added, deed.removed = fingerprints.changed_lines(old, new)
    names = [name for name in fingerprints.code_names(new) if name not in old][:_MAX_NAMES]
    deed.names = fingerprints.packed([fingerprints.name(name) for name in names])
    return deed


def _command(action: Action, command: str, output: str, patterns: Sequence[str]) -> Deed:
    deed = _deed(action, Kind.COMMAND, storable(command, patterns)[:MAX_COMMAND_CHARS])
    deed.exit = action.exit if action.exit is None or abs(action.exit) < 2**32 else 1
    if action.exit:
        # Redacted whole, since a secret is often known by the line before it.
        deed.failure = failures.telling_lines(storable(output, patterns))
    elif action.exit == 0 and shell.hides_status(action.command) and shell.steps(command):
        deed.masked = failures.reports_failure(output)
    return deed


def _commit_message(action: Action, name: str, text: str) -> Message:
    return Message(
        role="commit",
        text=text,
        time=int(action.time),
        id=name,
        cwd=action.cwd,
        branch=action.branch,
        mark=action.mark and f"{action.mark} {name}",
        copied=action.copied,
        between=action.between,
        activity=True,
    )

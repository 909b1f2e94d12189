"""``memo completion``, and the answers that its script asks for at each Tab."""

import os
from argparse import Action, ArgumentParser, Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import TYPE_CHECKING

import argcomplete
from argcomplete.completers import ChoicesCompleter, FilesCompleter
from argcomplete.lexers import split_line

from memo_plugin.cli import parsing
from memo_plugin.cli.terminal import clip, line
from memo_plugin.errors import MemoError

if TYPE_CHECKING:
    from memo_plugin.context import Context

#: Each offer, with what the shell shows beside it.
_Offers = dict[str, str]
_MOST_OFFERS, _LABEL_COLUMNS = 30, 50
#: The placeholders that stand for a file or a folder.
_PATHS = ("FILE", "DIR", "PATH", "OLD", "NEW")


def declare_completion(parser: ArgumentParser) -> None:
    parser.add_argument("shell", choices=["bash", "zsh", "fish"], help="the shell to complete in")


def run_completion(args: Namespace) -> int:
    """Print the script that completes commands, options, hosts, branches and ids.

    In bash or zsh: eval "$(memo completion bash)". In fish: memo completion fish | source.
    """
    print(argcomplete.shellcode(["memo"], use_defaults=False, shell=args.shell))
    return 0


def answer() -> None:
    """Write the offers to the shell, and end the process."""
    point = int(os.environ["COMP_POINT"])
    finished = split_line(os.environ["COMP_LINE"], point)[3][1:]
    at = parsing.command_position(finished)
    parser = parsing.overview()
    _teach(parser, "")
    commands = parser.add_subparsers()
    for name, (_, summary) in parsing.COMMANDS.items():
        # Only the chosen command's module is imported.
        if at is not None and finished[at] == name:
            own = commands.add_parser(name, parents=[parsing.command(name)], add_help=False)
            _teach(own, name)
        else:
            commands.add_parser(name, help=summary)
    argcomplete.autocomplete(
        parser, always_complete_options=False, default_completer=ChoicesCompleter({})
    )


def _teach(parser: ArgumentParser, command: str) -> None:
    for action in parser._actions:
        if completer := _completer(command, action):
            action.completer = completer  # type: ignore[attr-defined]


def _completer(command: str, action: Action) -> Callable[..., object] | None:
    placeholder = str(action.metavar)
    if placeholder.startswith(_PATHS):
        return FilesCompleter()
    if action.dest == "host":
        return _hosts
    if action.dest == "branch":
        return partial(_from_home, _branches)
    if action.dest == "replaces":
        return partial(_from_home, _notes)
    if action.dest in ("session", "session_id") or (action.dest, command) == ("id", "open"):
        return partial(_from_home, _sessions)
    return partial(_from_home, _ids) if action.dest == "id" and action.metavar else None


def _hosts(**_: object) -> _Offers:
    from memo_plugin.plugins import Plugins

    return {name: host.title for name, host in Plugins().hosts.items()}


def _from_home(
    offers: Callable[["Context", str, str], _Offers],
    prefix: str,
    parsed_args: Namespace,
    **_: object,
) -> _Offers:
    """Nothing is synced, and a home that is not there is not made."""
    with suppress(MemoError, OSError), _opened(parsed_args) as context:
        found = (
            offers(context, getattr(parsed_args, "scope", None) or "project", prefix)
            if context
            else {}
        )
        return {
            name: clip(line(label), _LABEL_COLUMNS)
            for name, label in found.items()
            if name == line(name)
        }
    return {}


@contextmanager
def _opened(args: Namespace) -> Iterator["Context | None"]:
    from memo_plugin.app import Engine
    from memo_plugin.cli.calls import person
    from memo_plugin.store.home import default_path

    if not (args.home or default_path()).expanduser().is_dir():
        yield None
        return
    with Engine(args.home) as engine:
        yield engine.context(person())


def _branches(context: "Context", scope: str, prefix: str) -> _Offers:
    return dict.fromkeys(context.sessions.branches(scope), "")


def _sessions(context: "Context", scope: str, prefix: str) -> _Offers:
    found = context.sessions.latest(scope, _MOST_OFFERS, prefix)
    short = context.sessions.short_ids(one.id for one in found)
    return {
        short[one.id] if short[one.id].startswith(prefix) else one.id: one.label for one in found
    }


def _notes(context: "Context", scope: str, prefix: str) -> _Offers:
    found = [note for note in context.notes.current() if note.id.startswith(prefix)]
    return {note.id: note.text for note in found[-_MOST_OFFERS:]}


def _ids(context: "Context", scope: str, prefix: str) -> _Offers:
    return _sessions(context, scope, prefix) | _notes(context, scope, prefix)

"""Write every session and note as JSON Lines for memo import, or the notes as an Obsidian vault."""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from memo_plugin import files
from memo_plugin.cli.shared import calls, parsing
from memo_plugin.cli.shared.terminal import line
from memo_plugin.context import Context
from memo_plugin.errors import MemoError
from memo_plugin.model import Json
from memo_plugin.notes.vault import one_off, pages
from memo_plugin.privacy import exports
from memo_plugin.text.plural import count


def declare(parser: ArgumentParser) -> None:
    add, path = parser.add_argument, parsing.path
    add("file", nargs="?", type=path, metavar="FILE", help="default: standard output")
    add("--markdown", type=path, metavar="DIR", help="write or update a vault in this folder")


def run(args: Namespace) -> int:
    if args.file and args.markdown:
        args.misuse("give either FILE or --markdown DIR")
    target = args.markdown or args.file
    with calls.opened(args, catch_up=True) as context:
        if target is None or target == Path("-"):
            exports.export(context, sys.stdout.buffer)
            return 0
        if Path(os.path.realpath(target)).is_relative_to(context.home.path.resolve()):
            raise MemoError(f"{target} is inside Memo's home. Export to another place.")
        if args.markdown and context.vault.location == target.resolve():
            reply = context.vault.update(target.resolve())
        elif args.markdown:
            notes = pages.records(context.notebook.read(), context.settings.redact_patterns)
            reply = one_off.export(notes, target)
        else:
            reply = _to_file(context, target)
    reply["path"] = os.path.abspath(target)
    return calls.show(args, reply, _vault_view if args.markdown else _file_view)


def _to_file(context: Context, path: Path) -> Json:
    if path.exists() and not path.is_file():
        raise MemoError(f"{path} is not a regular file. Name one, or none for standard output.")
    if not path.parent.is_dir():
        raise MemoError(f"There is no folder {path.parent}. Create it first.")
    with files.replacing(path) as file:
        counts = exports.export(context, file)
        if path.exists():  # its mode would pass to the new file
            path.chmod(0o600)
    return counts


def _file_view(reply: Json) -> None:
    sessions = f"{count(reply['sessions'], 'session')} ({count(reply['messages'], 'message')})"
    if "documents" in reply:
        sessions += f", {count(reply['documents'], 'document')}"
    print(f"Exported {sessions} and {count(reply['notes'], 'note')} to {line(reply['path'])}.")


def _vault_view(reply: Json) -> None:
    changes = f"{count(reply['written'], 'page')} written, {reply['removed']:,} removed"
    print(f"Exported {count(reply['notes'], 'note')} to {line(reply['path'])}: {changes}.")

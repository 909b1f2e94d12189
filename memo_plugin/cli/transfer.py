"""The commands that take files in and write them out: ``import``, ``export`` and ``add``."""

import os
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from memo_plugin import files
from memo_plugin.app import explained
from memo_plugin.cli import calls, parsing, terminal
from memo_plugin.cli.calls import WORDING
from memo_plugin.cli.terminal import line, paint
from memo_plugin.context import Context
from memo_plugin.documents.readers.outline import TEXT_BYTES
from memo_plugin.errors import Invalid, MemoError, NotFound, Refused, TooLarge
from memo_plugin.model import Json
from memo_plugin.notes.vault import one_off, pages
from memo_plugin.privacy import exports
from memo_plugin.text.plural import count
from memo_plugin.text.unicode import decode
from memo_plugin.tools.replies import as_json

_COUNTS = ("documents", "messages", "skipped", "notes", "withheld", "erased")


def declare_import(parser: ArgumentParser) -> None:
    example = '{"session": "s1", "role": "user", "text": "..."}'
    parser.add_argument("file", type=parsing.path, metavar="FILE", help=f"lines like {example}")


def run_import(args: Namespace) -> int:
    """Add what is new in a JSON Lines file, or in an export of Memo, ChatGPT or Claude.ai."""
    with calls.engine_for(args) as engine, terminal.progress_bar("Importing") as report:
        reply = engine.import_sessions(args.file, progress=report)
    calls.show(args, reply, _import_view)
    nothing_usable = reply["bad"] and not any(map(reply.get, _COUNTS))
    return 1 if nothing_usable else 0


def _import_view(reply: Json) -> None:
    parts = [f"Imported {count(reply['messages'], 'message')}"]
    if reply["messages"]:
        parts[0] += f" in {count(reply['sessions'], 'session')}"
    if reply.get("notes"):
        parts[0] += f" and {count(reply['notes'], 'note')}"
    if reply.get("documents"):
        parts[0] += f" and {count(reply['documents'], 'document')}"
    if reply.get("withheld"):
        parts.append(f"{reply['withheld']:,} withheld as erased, paused or excluded")
    if reply.get("erased"):
        parts.append(
            f"{reply['erased']:,} erased here, wholly or in part, as in the exporting home"
        )
    if reply["skipped"]:
        parts.append(f"{reply['skipped']:,} already known")
    unit = reply["errors"][0].partition(" ")[0] if reply["errors"] else "line"
    if reply["bad"]:
        parts.append(f"{count(reply['bad'], unit)} left out")
    print("; ".join(parts) + ".")
    terminal.warn(reply["errors"])
    if unlisted := reply["bad"] - len(reply["errors"]):
        terminal.warn(["and " + count(unlisted, f"more {unit}")])


def declare_export(parser: ArgumentParser) -> None:
    add, path = parser.add_argument, parsing.path
    add("file", nargs="?", type=path, metavar="FILE", help="default: standard output")
    add("--markdown", type=path, metavar="DIR", help="write or update a vault in this folder")


def run_export(args: Namespace) -> int:
    """Write everything as JSON Lines for memo import, or the notes as an Obsidian vault."""
    if args.file and args.markdown:
        args.misuse("give either FILE or --markdown DIR")
    target = args.markdown or args.file
    with calls.opened(args, catch_up=True) as context:
        if target is None or target == Path("-"):
            exports.export(context, sys.stdout.buffer)
            return 0
        if Path(os.path.realpath(target)).is_relative_to(context.home.path.resolve()):
            raise Refused(
                f"{target} is inside Memo's home.", culprit=target, hint="Export to another place."
            )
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
        raise Invalid(
            f"{path} is not a regular file.",
            culprit=path,
            hint="Name one, or none for standard output.",
        )
    if not path.parent.is_dir():
        raise NotFound(f"There is no folder {path.parent}.", hint="Create it first.")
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


def declare_add(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="a file, or - for standard input")
    add("--title", type=parsing.text, help="default: the document's own, else the file's name")
    add("--expires", metavar="TIME", help="stop showing it then: an ISO time, or such as 30d")


def run_add(args: Namespace) -> int:
    """Add Markdown, text, HTML, PDF or DOCX files to this project. A changed one is replaced."""
    # One bad file does not keep the others out.
    if args.title and len(args.files) > 1:
        args.misuse("--title needs a single FILE")
    added: list[Json] = []
    errors: list[str] = []
    with calls.engine_for(args) as engine:
        for name in args.files:
            try:
                with explained():
                    done = engine.add_document(
                        calls.person(), _source(name), args.title, args.expires
                    )
            except MemoError as error:
                if len(args.files) == 1:
                    raise
                errors.append(error.worded(WORDING))
                continue
            added.append(as_json(done, WORDING))
            if not args.json:
                _add_view(added[-1])
    errors = list(dict.fromkeys(errors))
    if args.json:
        terminal.print_json({"documents": added, "errors": errors})
    else:
        terminal.warn(errors)
    return 1 if errors else 0


def _source(name: str) -> Path | str:
    if name != "-":
        return parsing.path(name)
    data = sys.stdin.buffer.read(TEXT_BYTES + 1)
    if len(data) > TEXT_BYTES:
        raise TooLarge(f"Standard input is over {TEXT_BYTES // 10**6} MB.", hint="Divide it.")
    try:
        return decode(data)
    except UnicodeDecodeError:
        raise Invalid(
            "Standard input is not UTF-8.",
            hint="Convert it, such as with iconv, or add it as a file.",
        ) from None


def _add_view(reply: Json) -> None:
    name, size = paint(reply["documentId"], "name"), count(reply["parts"], "part")
    print(f"{reply['status'].capitalize()} {name}: {line(reply['title'])} ({size})")
    terminal.warn(reply.get("warnings", []))

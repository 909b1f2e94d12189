"""Add documents to this project: Markdown, text, HTML, PDF or DOCX. A changed file is replaced."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from memo_plugin.app import Engine, explained
from memo_plugin.cli.shared import calls, parsing, terminal
from memo_plugin.cli.shared.options import WORDING
from memo_plugin.cli.shared.terminal import line, paint
from memo_plugin.documents.readers.outline import TEXT_BYTES
from memo_plugin.errors import MemoError
from memo_plugin.model import Json
from memo_plugin.text.plural import count
from memo_plugin.text.unicode import decode
from memo_plugin.tools.replies import as_json


def declare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="a file, or - for standard input")
    add("--title", type=parsing.text, help="default: the document's own, else the file's name")
    add("--expires", metavar="TIME", help="stop showing it then: an ISO time, or such as 30d")


def run(args: Namespace) -> int:
    """One bad file does not keep the others out."""
    if args.title and len(args.files) > 1:
        args.misuse("--title needs a single FILE")
    added: list[Json] = []
    errors: list[str] = []
    with Engine(args.home) as engine:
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
                _view(added[-1])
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
        raise MemoError(f"Standard input is over {TEXT_BYTES // 10**6} MB. Divide it.")
    try:
        return decode(data)
    except UnicodeDecodeError:
        raise MemoError(
            "Standard input is not UTF-8. Convert it, such as with iconv, or add it as a file."
        ) from None


def _view(reply: Json) -> None:
    name, size = paint(reply["documentId"], "name"), count(reply["parts"], "part")
    print(f"{reply['status'].capitalize()} {name}: {line(reply['title'])} ({size})")
    terminal.warn(reply.get("warnings", []))

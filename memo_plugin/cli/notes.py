"""The commands that save and list notes."""

from argparse import ArgumentParser, Namespace
from typing import get_args

from memo_plugin.cli import calls, parsing, rendering, terminal
from memo_plugin.cli.calls import Option
from memo_plugin.cli.terminal import line, paint
from memo_plugin.errors import Invalid
from memo_plugin.model import Json
from memo_plugin.notes.log import MAX_TEXT_CHARS, Kind
from memo_plugin.text.plural import count
from memo_plugin.tools.declarations import Remember
from memo_plugin.tools.replies import as_json, warn


def declare_remember(parser: ArgumentParser) -> None:
    add, text = parser.add_argument, parsing.text
    add("text", nargs="*", type=text, metavar="TEXT", help="the note, or - for standard input")
    add("--file", type=parsing.path, metavar="FILE", help="a note for each heading or paragraph")
    calls.declare_options(
        parser,
        Remember,
        but=["text"],
        tags=Option("A,B"),
        replaces=Option("ID"),
        about=Option("A,B"),
        expires=Option("WHEN"),
        links=Option("TYPE:ID,…"),
        evidence=Option("SESSION:SEQ"),
    )
    add("--global", dest="scope", action="store_const", const="global", help="for every project")


def run_remember(args: Namespace) -> int:
    """Save a note for this project. Searches find it from then on, in every host."""
    if bool(args.text) == bool(args.file):
        args.misuse("give either the note's TEXT or --file FILE")
    if args.file and args.replaces:
        args.misuse("--replaces takes one note's TEXT, not --file")
    arguments = calls.given_arguments(args, Remember)
    if args.file:
        return calls.show(args, _from_file(args, arguments), _file_view)
    arguments["text"] = parsing.phrase(args.text)
    return calls.show(
        args, calls.call(args, "memo_remember", arguments, catch_up=False), _remember_view
    )


def _from_file(args: Namespace, arguments: Json) -> Json:
    from memo_plugin.notes import note_file

    with calls.opened(args) as context:
        parts = note_file.parts(args.file, MAX_TEXT_CHARS, context.settings.redact_patterns)
        if args.kind == "handoff" and len(parts) > 1:
            raise Invalid(
                f"{args.file} makes {len(parts)} notes, and each handoff would replace the last. "
                "To save it as one: memo remember --kind handoff - < FILE"
            )
        # Replaced and hidden notes count, or reading the file again would undo a correction.
        notes = context.notes.listed(replaced=True, hidden=True)
        known = {note.text for note in notes if note.scope == (args.scope or "project")}
        fresh, replies = [part for part in parts if part not in known], list[Json]()
        with terminal.progress_bar("Saving notes") as report:
            for part in fresh:
                replies.append(context.call("memo_remember", arguments | {"text": part}))
                if report:
                    report(len(replies), len(fresh))
    saved = [reply["note"] for reply in replies if not reply.get("duplicate")]
    warnings = replies[-1].get("warnings") if replies else None
    outcome = {"ok": True, "notes": saved, "skipped": len(parts) - len(saved)}
    return outcome | ({"warnings": warnings} if warnings else {})


def _file_view(reply: Json) -> None:
    for note in reply["notes"]:
        print(rendering.brief_note(note["id"], note["text"]))
    known = f"; {reply['skipped']:,} already known" if reply["skipped"] else ""
    print(f"Saved {count(len(reply['notes']), 'note')}{known}.")


def _remember_view(reply: Json) -> None:
    note = reply["note"]
    outcome = "Already saved as" if reply.get("duplicate") else "Saved as"
    print(f"{outcome} {paint(line(note['id']), 'name')}: {line(note['text'])}")
    if note.get("replaces") and not reply.get("duplicate"):
        print(f"It replaces {paint(line(note['replaces']), 'name')}.")
    for other in reply.get("similar", []):
        print(f"Similar to {rendering.brief_note(other['id'], other['text'])}")
    if reply.get("similar"):
        print(paint("If one no longer holds: memo forget ID, or next time --replaces ID", "dim"))


def declare_notes(parser: ArgumentParser) -> None:
    add, text = parser.add_argument, parsing.text
    add("--kind", choices=get_args(Kind), help="only notes of this kind")
    add("--tags", type=text, metavar="A,B", help="only notes with one of these tags")
    add("--about", type=text, metavar="A,B", help="only notes about one of these")
    add("--replaced", action="store_true", help="also the notes that were replaced or have expired")
    add("--hidden", action="store_true", help="also the notes that were hidden")
    parsing.add_scope(parser)


def run_notes(args: Namespace) -> int:
    """List this project's current notes and the global ones, newest first."""
    filters = {name: vars(args)[name] for name in ("kind", "tags", "about", "replaced", "hidden")}
    with calls.opened(args, catch_up=True) as context:
        listed = context.notes.listed(scope=args.scope or "project", **filters)
        reply: Json = {"notes": as_json(listed)}
        warn(reply, *context.notebook.warnings())

    def view(reply: Json) -> None:
        notes = [note if args.scope == "all" else note | {"project": ""} for note in reply["notes"]]
        print("\n\n".join(map(rendering.whole_note, notes)) or "No notes.")

    return calls.show(args, reply, view)

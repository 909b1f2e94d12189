"""``memo search``, and how results look in a terminal."""

import shlex
import sys
from argparse import ArgumentParser, Namespace
from functools import partial

from memo_plugin.cli import calls, fitting, pager, parsing, read, rendering, terminal
from memo_plugin.cli.calls import Option
from memo_plugin.cli.rendering import Entry, Summary
from memo_plugin.cli.terminal import line, paint
from memo_plugin.context import Context
from memo_plugin.model import Json
from memo_plugin.text.plural import count
from memo_plugin.tools.declarations import Search

_ONELINE_HITS, _ONELINE_CHARS = 40, 200
#: For the command itself, the next prompt, an empty row, and the row that counts what is left out.
_SPARE_ROWS = 4
_OUTDATED = {"replacedBy": "replaced", "expired": "expired", "stale": "stale"}


def declare_search(parser: ArgumentParser) -> None:
    parser.add_argument(
        "query",
        nargs="*",
        type=parsing.text,
        metavar="QUERY",
        help="words, or - for standard input",
    )
    time, name = Option("TIME"), Option("NAME")
    calls.declare_options(
        parser,
        Search,
        but=["query"],
        session_id=Option("ID"),
        since=time,
        until=time,
        tags=Option("A,B"),
        branch=name,
        role=Option(help="only the person's words, or only the agent's"),
    )
    layout = parser.add_mutually_exclusive_group()
    layout.add_argument(
        "--full", action="store_true", help="every passage, not only what fits the screen"
    )
    layout.add_argument(
        "--oneline", action="store_true", help="a line for each hit, for fzf and pipes"
    )


def run_search(args: Namespace) -> int:
    """Search this project's past sessions and notes. Without a query, list the newest sessions."""
    query = parsing.phrase(args.query)
    arguments = calls.given_arguments(args, Search) | {"query": query}
    fits_screen = sys.stdout.isatty() and not (args.full or args.explain)
    if args.oneline:
        arguments = {"limit": _ONELINE_HITS, "snippetChars": _ONELINE_CHARS} | arguments

    def view(reply: Json) -> None:
        after = _next_page(reply, args.offset or 0)
        if sys.stdout.isatty():
            after += _hints(reply, everywhere=args.scope == "all")
        if fits_screen:
            _fit(reply, query, after)
        else:
            results(reply, query)
        if after:
            print("", *(paint(row, "dim") for row in after), sep="\n")

    reply = calls.call(
        args,
        "memo_search",
        arguments,
        catch_up=args.kind != "code",
        short_ids=args.oneline,
        then=None if args.oneline or sys.stdout.isatty() else _add_resumes,
    )
    return calls.show(args, reply, partial(_oneline, query) if args.oneline else view)


def _add_resumes(context: Context, reply: Json) -> None:
    read.add_resumes(context, reply.get("sessions", []))


def results(reply: Json, query: str) -> None:
    """Print every passage: the notes, and then each kind of hit in the reply's order."""
    for doubt in _doubts(reply):
        print(paint(doubt, "warning"))
    blocks = [entry.rows() for entry in _entries(reply, _searched(reply, query))]
    if reply.get("commands"):
        blocks.append(list(map(_command, reply["commands"])))
    print("\n\n".join("\n".join(block) for block in blocks) or "Nothing found.")


def _fit(reply: Json, query: str, after: list[str]) -> None:
    """``after`` is what will follow the hits. It may gain a row."""
    query, doubts = _searched(reply, query), _doubts(reply)
    entries = _entries(reply, query)
    if reply.get("commands") or not entries:
        results(reply, query)
        return
    around = "\n".join(
        [*doubts, *after, *(f"memo: warning: {one}" for one in reply.get("warnings", ()))]
    )
    rows = terminal.size().lines - pager.height(around) - _SPARE_ROWS
    lines, left_out = fitting.fitted(entries, query, rows)
    if left_out and query:
        after.append(f"--full shows {count(left_out, 'more passage')}.")
    warnings = (paint(row, "warning") for doubt in doubts for row in terminal.wrap(doubt, 0))
    print(*warnings, *lines, sep="\n")


def _oneline(query: str, reply: Json) -> None:
    """Nothing but hits goes to standard output. Of a history, only those that can be read."""
    terminal.warn(_doubts(reply))
    if "sessions" in reply:
        reply = {name: hits for name, hits in reply.items() if name not in ("commits", "code")}
    query = _searched(reply, query)
    summaries = [entry.summary for entry in _entries(reply, query)]
    if sys.stdout.isatty():
        lines = fitting.one_line_each(summaries, query)
    else:
        lines = list(map(_fields, summaries))
    for row in (*lines, *(line(one["command"]) for one in reply.get("commands", ()))):
        print(row)


def _fields(hit: Summary) -> str:
    text = f"({hit.doubt}) {hit.text}" if hit.doubt else hit.text
    return "\t".join(map(line, (hit.name, hit.date, hit.title, text)))


def _searched(reply: Json, query: str) -> str:
    return " ".join([query, *reply.get("corrections", {}).values()]).strip()


def _doubts(reply: Json) -> list[str]:
    corrections = reply.get("corrections", {}).items()
    said = [line(f"Searched for {meant} instead of {typed}.") for typed, meant in corrections]
    anything = any(map(reply.get, ("notes", "sessions", "code", "documents", "commits")))
    if reply.get("confidence", "strong") != "strong" and anything:
        is_code = reply.get("code") and "sessions" not in reply
        doubt = "the code may call it otherwise" if is_code else "it may never have been discussed"
        said.append(f"These are weak matches: {doubt}.")
    return said


def _entries(reply: Json, query: str) -> list[Entry]:
    kinds = {
        "sessions": rendering.session_entry,
        "commits": _commit,
        "code": _code,
        "documents": _document,
    }
    entries = [_note(note, query) for note in reply["notes"]]
    return entries + [
        kinds[name](hit, query) for name in reply if name in kinds for hit in reply[name]
    ]


def _next_page(reply: Json, offset: int) -> list[str]:
    hits = reply.get("sessions") or reply.get("commands") or reply.get("documents") or []
    end, total = offset + len(hits), reply.get("total", 0)
    said = f"{offset + 1:,} to {end:,} of {total:,}. For the next, add --offset {end}."
    return [said] if hits and end < total else []


def _note(note: Json, query: str) -> Entry:
    trail = f"Replaces {note.get('replaces')}. Its trail: memo read {note['id']}"
    doubt = next((word for name, word in _OUTDATED.items() if note.get(name)), "")
    return Entry(
        rendering.note_heading(note),
        [(0, rendering.passage("", note["text"], query))],
        [f"  {paint(line(trail), 'dim')}"] if note.get("replaces") else [],
        Summary(note["id"], note.get("date", ""), "", f"Note: {note['text']}", doubt),
    )


def _document(hit: Json, query: str) -> Entry:
    where = "  ".join(filter(None, [read.whereabouts(hit), hit.get("project")]))
    return Entry(
        rendering.heading(hit["title"], None, hit["documentId"], where),
        [(0, rendering.passage(f"[{hit['part']}] ", hit["snippet"], query))],
        [],
        Summary(f"{hit['documentId']}:{hit['part']}", "", hit["title"], hit["snippet"]),
    )


def _commit(hit: Json, query: str) -> Entry:
    maker = f"commit of session {hit['sessionId']}" if "sessionId" in hit else "commit"
    return Entry(
        rendering.heading(hit["subject"], hit["date"], hit["commit"], maker),
        [(0, rendering.passage("", hit["snippet"], query))] if hit["snippet"] else [],
        [],
        Summary(hit["commit"], hit["date"], f"Commit: {hit['subject']}", hit["snippet"]),
    )


def _command(found: Json) -> str:
    tally = paint(
        f"{found['passed']:>3} of {found['runs']:<3} passed", "good" if found["passed"] else "error"
    )
    when = "  ".join(filter(None, [found["date"], rendering.member(found)]))
    return f"{tally}  {paint(when, 'dim')}  {line(found['command'])}"


def _code(hit: Json, query: str) -> Entry:
    where = f"{hit['path']}:{hit['line']}"
    return Entry(
        rendering.heading(hit["symbol"] or "", None, where, hit["kind"]),
        [(0, rendering.passage("", hit["snippet"], query))],
        [],
        Summary(where, "", hit["symbol"] or "", hit["snippet"]),
    )


def _hints(reply: Json, *, everywhere: bool) -> list[str]:
    widened = " --all" * everywhere
    if best := next(iter(reply.get("sessions", ())), None):
        name = shlex.quote(line(best["sessionId"]))
        both = [f"Read on: memo read {name}:{best['seq']}{widened}", f"Reopen: memo open {name}"]
        joined = "   ".join(both)
        return [joined] if terminal.width(joined) <= terminal.size().columns else both
    if best := next(iter(reply.get("documents", ())), None):
        return [f"Read on: memo read {best['documentId']}:{best['part']}{widened}"]
    if "sessions" not in reply or reply["notes"] or "commits" in reply or "code" in reply:
        return []
    if everywhere:
        return ["`memo stats` shows what Memo holds."]
    return ["Only this project was searched. Add --all for the others."]

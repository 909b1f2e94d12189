"""``memo search``, and how results look in a terminal."""

import shlex
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping

from memo_plugin.cli import calls, parsing, read, rendering
from memo_plugin.cli.calls import Option
from memo_plugin.cli.terminal import line, paint
from memo_plugin.model import Json
from memo_plugin.tools.search import Search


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


def run_search(args: Namespace) -> int:
    """Search this project's past sessions and notes. Without a query, list the newest sessions."""
    query = parsing.phrase(args.query)
    arguments = calls.given_arguments(args, Search) | {"query": query}

    def view(reply: Json) -> None:
        results(reply, query, read.resumes(args, reply.get("sessions", [])))
        for said in _next_page(reply, args.offset or 0):
            print(f"\n{paint(said, 'dim')}")
        if sys.stdout.isatty() and (hint := _hint(reply, everywhere=args.scope == "all")):
            print(f"\n{paint(hint, 'dim')}")

    reply = calls.call(args, "memo_search", arguments, catch_up=args.kind != "code")
    return calls.show(args, reply, view)


def results(reply: Json, query: str, resumes: Mapping[str, str] | None = None) -> None:
    """Print the notes, then each kind of hit in the reply's order."""
    corrections = reply.get("corrections", {})
    for typed, meant in corrections.items():
        print(paint(line(f"Searched for {meant} instead of {typed}."), "warning"))
    sessions, code = reply.get("sessions", []), reply.get("code", [])
    documents, commits = reply.get("documents", []), reply.get("commits", [])
    anything = reply["notes"] or sessions or code or documents or commits
    if reply.get("confidence", "strong") != "strong" and anything:
        is_code = code and "sessions" not in reply
        doubt = "the code may call it otherwise" if is_code else "it may never have been discussed"
        print(paint(f"These are weak matches: {doubt}.", "warning"))
    query = " ".join([query, *corrections.values()])
    blocks = [_note(note, query) for note in reply["notes"]]
    resumes = resumes or {}
    kinds = {
        "sessions": [
            rendering.session_hit(one, query, resumes.get(one["sessionId"])) for one in sessions
        ],
        "commits": [_commit(hit, query) for hit in commits],
        "code": [_code(hit, query) for hit in code],
        "documents": [_document(hit, query) for hit in documents],
    }
    blocks += [block for name in reply for block in kinds.get(name, ())]
    if reply.get("commands"):
        blocks.append(list(map(_command, reply["commands"])))
    print("\n\n".join("\n".join(block) for block in blocks) or "Nothing found.")


def _next_page(reply: Json, offset: int) -> list[str]:
    hits = reply.get("sessions") or reply.get("commands") or reply.get("documents") or []
    end, total = offset + len(hits), reply.get("total", 0)
    said = f"{offset + 1:,} to {end:,} of {total:,}. For the next, add --offset {end}."
    return [said] if hits and end < total else []


def _note(note: Json, query: str) -> list[str]:
    lines = [rendering.note_heading(note), *rendering.passage("", note["text"], query)]
    if note.get("replaces"):
        trail = f"Replaces {note['replaces']}. Its trail: memo read {note['id']}"
        lines.append(f"  {paint(line(trail), 'dim')}")
    return lines


def _document(hit: Json, query: str) -> list[str]:
    where = "  ".join(filter(None, [read.whereabouts(hit), hit.get("project")]))
    heading = rendering.heading(hit["title"], None, hit["documentId"], where)
    return [heading, *rendering.passage(f"[{hit['part']}] ", hit["snippet"], query)]


def _commit(hit: Json, query: str) -> list[str]:
    maker = f"commit of session {hit['sessionId']}" if "sessionId" in hit else "commit"
    heading = rendering.heading(hit["subject"], hit["date"], hit["commit"], maker)
    return [heading, *(rendering.passage("", hit["snippet"], query) if hit["snippet"] else ())]


def _command(found: Json) -> str:
    tally = paint(
        f"{found['passed']:>3} of {found['runs']:<3} passed", "good" if found["passed"] else "error"
    )
    when = "  ".join(filter(None, [found["date"], rendering.member(found)]))
    return f"{tally}  {paint(when, 'dim')}  {line(found['command'])}"


def _code(hit: Json, query: str) -> list[str]:
    where = f"{hit['path']}:{hit['line']}"
    heading = rendering.heading(hit["symbol"] or "", None, where, hit["kind"])
    return [heading, *rendering.passage("", hit["snippet"], query)]


def _hint(reply: Json, *, everywhere: bool) -> str:
    if reply.get("documents") and not reply.get("sessions"):
        best = reply["documents"][0]
        return f"Read on: memo read {best['documentId']} {best['part']}" + " --all" * everywhere
    if "sessions" not in reply:
        return ""
    if reply["sessions"]:
        best = reply["sessions"][0]
        command = ["memo", "read", best["sessionId"], str(best.get("seq", 0))]
        if everywhere:
            command.append("--all")
        return line(f"Read on: {shlex.join(command)}")
    if reply["notes"] or "commits" in reply or "code" in reply:
        return ""
    if everywhere:
        return "`memo stats` shows what Memo holds."
    return "Only this project was searched. Add --all for the others."

"""The commands about the code: ``impact``, ``why`` and ``context``."""

import os
import re
import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from memo_plugin.cli import calls, parsing, rendering
from memo_plugin.cli.calls import Option
from memo_plugin.cli.terminal import Style, clean, line, paint
from memo_plugin.errors import Invalid, MemoError, Refused
from memo_plugin.model import Json
from memo_plugin.text.plural import count as counted
from memo_plugin.tools.declarations import Impact, Task
from memo_plugin.tools.replies import as_json

_RISKS: dict[str, Style] = {"low": "good", "high": "error"}
_TITLES = {
    "summary": "Changed files, riskiest first",
    "files": "Changed files",
    "definitions": "Definitions",
    "implementations": "Implementations",
    "callers": "Callers",
    "possible": "Possible users",
    "reexports": "Re-exports",
    "callees": "Callees",
    "testGroups": "Tests to run",
    "tests": "Tests",
}
_FEW_TESTS = 5
#: It gives ten sessions.
_NAMESAKES = 4
_STORY_LIMIT = 40
_FILE_TITLES = {"callers": "Users", "callees": "Imports"}


def declare_impact(parser: ArgumentParser) -> None:
    add, text = parser.add_argument, parsing.text
    add("symbol", nargs="?", type=text, metavar="SYMBOL", help="bare or qualified, as Cart.total")
    calls.declare_options(
        parser,
        Impact,
        but=["symbol"],
        diff=Option("REV", "all symbols changed since REV, or in A..B"),
        line=Option(help="with --path: this line's origin, and its symbol's users"),
        commit=Option("REV", "this commit's origin"),
    )


def run_impact(args: Namespace) -> int:
    """Show who uses a symbol, which tests reach it, and what was decided about it."""
    if not (args.symbol or args.path or args.diff or args.commit):
        args.misuse("name a SYMBOL, or pass --path or --diff")
    title = args.symbol or (_changes(args.diff) if args.diff else args.path or args.commit)
    titles = _TITLES if args.symbol or args.diff or args.line else _TITLES | _FILE_TITLES
    reply = calls.call(args, "memo_impact", calls.given_arguments(args, Impact))
    return calls.show(args, reply, lambda reply: _impact_view(reply, title, titles))


def _changes(revision: str) -> str:
    return f"Changes {'in' if '..' in revision or '^!' in revision else 'since'} {revision}"


def _impact_view(reply: Json, title: str, titles: dict[str, str]) -> None:
    risk = paint(f"risk {reply['risk']}", _RISKS.get(reply["risk"], "warning"))
    print(f"{paint(line(title), 'bold')}  {risk}")
    counts, branches = reply["counts"], []
    for name, heading in titles.items():
        if _is_shown(name, reply):
            leaves = list(map(_LEAVES.get(name, _impact_place), reply[name]))
            heading, leaves = _counted(heading, leaves, counts[name])
            if name == "tests" and reply["testCounts"]["possible"]:
                heading = f"Tests ({_sure_and_possible(reply['testCounts'])})"
            branches.append((heading, leaves))
    if counts["notes"]:
        branches.append(_counted("Notes", list(map(_note, reply["notes"])), counts["notes"]))
    rest = {
        "Origins": [
            "\n".join(rows) for one in reply.get("origins", ()) for rows in rendering.origin(one)
        ],
        "History": list(map(_session, reply["history"])),
        "Did you mean": list(map(line, reply.get("suggestions", []))),
        "Hedges": [paint(line(hedge), "warning") for hedge in reply["hedges"]],
    }
    branches += [(heading, leaves) for heading, leaves in rest.items() if leaves]
    for at, (heading, leaves) in enumerate(branches, 1):
        fork, trunk = ("└─", "  ") if at == len(branches) else ("├─", "│ ")
        print(fork, paint(heading, "bold"))
        for place, leaf in enumerate(leaves, 1):
            fork, stem = ("└─", "  ") if place == len(leaves) else ("├─", "│ ")
            print(trunk, fork, leaf.replace("\n", f"\n{trunk} {stem} "))


def _is_shown(name: str, reply: Json) -> bool:
    counts = reply["counts"]
    if name == "callers" and counts["definitions"]:
        return True
    # A summary says all that the list of files does, and a few tests need no summing up.
    repeats = (name == "files" and "summary" in counts) or (
        name == "testGroups" and counts["tests"] <= _FEW_TESTS
    )
    return bool(counts.get(name)) and not repeats


def _sure_and_possible(counts: Json) -> str:
    return ", ".join(f"{counts[kind]:,} {kind}" for kind in ("sure", "possible") if counts[kind])


def _test_group(group: Json) -> str:
    return f"{paint(line(group['path']), 'name')}  {_sure_and_possible(group)}"


def _changed_file(file: Json) -> str:
    risk = paint(f"risk {file['risk']}", _RISKS.get(file["risk"], "warning"))
    sizes = (
        f"{file['change']}, {counted(file['symbols'], 'symbol')}, {counted(file['users'], 'user')}"
    )
    return f"{paint(line(file['path']), 'name')}  {risk}  {paint(sizes, 'dim')}"


_LEAVES = {"summary": _changed_file, "testGroups": _test_group}


def _counted(heading: str, leaves: list[str], count: int) -> tuple[str, list[str]]:
    if count > len(leaves):
        hint = f"{count - len(leaves):,} not shown; change --limit or --offset"
        leaves = [*leaves, paint(hint, "dim")]
    return f"{heading} ({count:,})", leaves


def _impact_place(place: Json) -> str:
    where = place["path"] + (f":{place['line']}" if "line" in place else "")
    details = [place.get(name) for name in ("change", "kind", "reason")]
    if "cell" in place:
        details.insert(0, f"cell {place['cell']}")
    if now := place.get("now"):
        details.append(f"now at {now['path']}:{now['line']}")
    if place.get("gone"):
        details.append("no longer in that file")
    if place.get("relation") == "base":
        details.insert(0, "which it implements")
    if place.get("kind") in ("function", "method"):
        details.append(f"complexity {place['complexity']}")
    if place.get("depth", 1) > 1:
        details.append(f"depth {place['depth']}")
    detail = paint(line(", ".join(filter(None, details))), "dim")
    parts = paint(line(where), "name"), line(place.get("symbol") or ""), detail
    return "  ".join(filter(None, parts))


def _note(note: Json) -> str:
    return f"{rendering.note_heading(note)}\n{line(note['text'])}"


def _session(hit: Json) -> str:
    edited = paint(line(f"edited {hit['edited']}"), "dim") if "edited" in hit else ""
    parts = line(hit["title"] or "Untitled"), hit["date"], paint(line(hit["sessionId"]), "name")
    heading = "  ".join(filter(None, [*parts, rendering.member(hit), edited]))
    landed = [rendering.landed(hit["landed"])] if "landed" in hit else []
    return "\n".join([heading, line(hit["snippet"]), *landed])


def declare_why(parser: ArgumentParser) -> None:
    parser.add_argument(
        "what",
        type=parsing.text,
        metavar="PATH[:LINE]|COMMIT",
        help="such as cart.py, cart.py:12 or HEAD~2",
    )


def run_why(args: Namespace) -> int:
    """Show why a file, a line or a commit is there: the sessions that wrote it, and why."""
    # Compilers and editors add a column.
    place = re.fullmatch(r"(.+?)(?::|#L)(\d+)(?::\d+)?:?", args.what)
    if place:
        return _why_line(args, _by_name(args, place[1]), int(place[2]))
    if os.path.isfile(args.what):
        return _story(args, os.path.abspath(args.what))
    try:
        reply = calls.call(args, "memo_impact", {"commit": args.what})
    except MemoError:
        if not os.path.isdir(args.what):
            path = _by_name(args, args.what)
            with suppress(MemoError):  # it may name a file that is gone
                return _story(args, path)
        raise
    return calls.show(args, reply, why_view)


def _by_name(args: Namespace, given: str) -> str:
    """A file's path. The end of one will do, such as its bare name, if no other file has it."""
    if os.path.exists(given):
        return os.path.abspath(given)
    from memo_plugin.impact import browsing

    with calls.opened(args) as context, suppress(Refused):
        ends = [
            one for one in browsing.shown_files(context.checkout) if f"/{one}".endswith(f"/{given}")
        ]
        if len(ends) > 1 and given not in ends:
            named = ", ".join(ends[:_NAMESAKES])
            raise Invalid(
                f"{len(ends)} files are called {given}, such as {named}.",
                hint="Give more of the path.",
            )
        if len(ends) == 1:
            return os.path.join(context.root, ends[0])
    return given


def _why_line(args: Namespace, path: str, number: int) -> int:
    if args.json:
        return calls.show(
            args, calls.call(args, "memo_impact", {"path": path, "line": number}), why_view
        )
    from memo_plugin.impact import assessment

    with calls.opened(args, catch_up=True) as context:
        impact = assessment.of_line(context, path, number)
        context.notes.count_uses(impact.notes)
        reply = as_json(impact, calls.WORDING)
        if sys.stdout.isatty():
            calls.shorten_ids(context, reply)
    return calls.show(args, reply, why_view)


def _story(args: Namespace, path: str) -> int:
    reply = calls.call(args, "memo_impact", {"path": path, "limit": _STORY_LIMIT})
    return calls.show(args, reply, _story_view)


def _story_view(reply: Json) -> None:
    blocks = ["\n".join(rendering.session_hit(hit, "")) for hit in reply["history"]]
    blocks += [rendering.whole_note(note) for note in reply["notes"]]
    print("\n\n".join(blocks) or "No session that Memo remembers edited or named this file.")


def why_view(reply: Json) -> None:
    blocks = ["\n".join(rows) for origin in reply["origins"] for rows in rendering.origin(origin)]
    blocks += [rendering.whole_note(note) for note in reply["notes"]]
    print("\n\n".join(blocks))
    for hedge in reply["origins"][0].get("hedges", ()):
        print(paint(line(f"{hedge}."), "warning"))


def declare_context(parser: ArgumentParser) -> None:
    parser.add_argument(
        "task",
        nargs="+",
        type=parsing.text,
        metavar="TASK",
        help="in words; - reads standard input",
    )
    calls.declare_options(parser, Task, but=["task"])


def run_context(args: Namespace) -> int:
    """Gather what a task needs: the notes that apply, past sessions, the code and its tests."""
    task = parsing.phrase(args.task)
    reply = calls.call(args, "memo_context", calls.given_arguments(args, Task) | {"task": task})
    return calls.show(args, reply, lambda reply: context_view(reply, task))


def context_view(reply: Json, task: str) -> None:
    blocks = [rendering.whole_note(note) for note in reply["notes"]]
    blocks += ["\n".join(rendering.session_hit(hit, task)) for hit in reply["sessions"]]
    blocks += [_document(hit, task) for hit in reply["documents"]]
    blocks += [_code(found) for found in reply["code"]]
    if reply["tests"]:
        blocks.append("\n  ".join([paint("Tests", "bold"), *map(_context_place, reply["tests"])]))
    if not blocks and not reply["omitted"]:
        blocks.append("Nothing bears on this task.")
    ending = f"Size of the change: {reply['size']}."
    if omitted := ", ".join(f"{name} ({count})" for name, count in reply["omitted"].items()):
        ending += f" Left out: {omitted}. Raise --max-chars to see more."
    print("\n\n".join([*blocks, ending]))


def _document(hit: Json, task: str) -> str:
    heading = rendering.heading(hit["title"], None, hit["documentId"], f"part {hit['part']}")
    return "\n".join([heading, *rendering.passage("", hit["snippet"], task)])


def _context_place(found: Json) -> str:
    place = paint(line(f"{found['path']}:{found['line']}"), "name")
    return f"{place}  {paint(line(found['symbol']), 'bold')}".rstrip()


def _code(found: Json) -> str:
    rows = [f"  {row}".rstrip() for row in clean(found["text"]).split("\n")]
    return "\n".join([_context_place(found), *rows])

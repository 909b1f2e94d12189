"""``memo rules``"""

import sys
from argparse import ArgumentParser, Namespace
from dataclasses import replace

from memo_plugin.cli import calls, keys, parsing, rendering, terminal
from memo_plugin.cli.terminal import line, paint
from memo_plugin.context import Context
from memo_plugin.errors import MemoError
from memo_plugin.model import Json
from memo_plugin.notes import rules
from memo_plugin.notes.rules import Proposal
from memo_plugin.tools.replies import as_json

#: So many have a digit each.
_PAGE = 9
_NONE = "Nothing that you have typed in this project reads like a standing rule."
_DOUBT = (
    "Guessed from their wording: half or more are no rules. No agent is told until you keep one."
)
_MENU = {"1-9": "keep", "r": "reword and keep", "d": "dismiss", "n": "next", "q": "quit"}


def declare_rules(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("-n", "--limit", type=int, default=100, metavar="N", help="this many (default: 100)")
    one = parser.add_mutually_exclusive_group().add_argument
    one("--list", action="store_true", help="print a line for each, and ask nothing")
    one("--keep", metavar="ID", help="save this one as a note")
    one("--dismiss", metavar="ID", help="never propose this one again")
    add("--as", dest="text", type=parsing.text, metavar="TEXT", help="with --keep: in these words")


def run_rules(args: Namespace) -> int:
    """List what you keep asking for in this project, in your words. One key keeps one as a note."""
    if args.limit < 1:
        args.misuse("--limit must be at least 1")
    if args.text and not args.keep:
        args.misuse("--as goes with --keep")
    with calls.opened(args, catch_up=True) as context:
        if args.keep:
            proposal = rules.find(context.notes, context.sessions, args.keep)
            return calls.show(args, rules.keep(context.note_writer, proposal, args.text), _kept)
        if args.dismiss:
            rules.dismiss(context.notes, rules.find(context.notes, context.sessions, args.dismiss))
            return calls.show(args, {"ok": True}, lambda _: print("It will not be proposed again."))
        found = rules.propose(context.notes, context.sessions, args.limit)
        found.absorb(context.caveats_now())
        asks = not args.list and sys.stdout.isatty() and sys.stdin and sys.stdin.isatty()

        if sys.stdout.isatty() and not (asks or args.json):
            for one in found.rules:
                name, _, seq = one.evidence[0].rpartition(":")
                one.evidence[0] = f"{context.sessions.short_ids([name])[name]}:{seq}"

        def view(_: Json) -> None:
            if not found.rules:
                print(_NONE)
            elif asks:
                _walk(context, found.rules)
            else:
                _list(found.rules)

        return calls.show(args, found, view, paged=not asks)


def _list(proposals: list[Proposal]) -> None:
    for one in proposals:
        print(paint(one.id, "name"), line(one.text), paint(f"({_whence(one)})", "dim"), sep="  ")
    sys.stdout.flush()
    print(f"{_DOUBT} To do so: memo rules --keep ID", file=sys.stderr)


def _whence(one: Proposal) -> str:
    often = f"{one.sessions} sessions like it, last " if one.sessions > 1 else ""
    return line(f"{often}{one.date}, {one.evidence[0]}")


def _walk(context: Context, proposals: list[Proposal]) -> None:
    print(paint(_DOUBT, "warning"))
    for first in range(0, len(proposals), _PAGE):
        page = {str(key): one for key, one in enumerate(proposals[first : first + _PAGE], 1)}
        print()
        for key, one in page.items():
            rows = "\n    ".join(terminal.wrap(line(one.text), indent=4))
            print(f"[{paint(key, 'bold')}] {rows}\n    {paint(_whence(one), 'dim')}")
        if not _settle(context, page):
            return


def _settle(context: Context, page: dict[str, Proposal]) -> bool:
    """Take keys until the page is dealt with. Returns whether to go on to the next."""
    while page:
        key = keys.press(_MENU, [*page, *"rdnq"]) or "q"
        if key in "nq":
            return key == "n"
        chosen = key if key in page else keys.press({"1-9": "which", "b": "back"}, [*page, "b"])
        if chosen is None or chosen == "b":
            continue
        text = keys.read_line("The rule (empty to go back): ") if key == "r" else None
        if text == "":
            continue
        fresh = replace(context, caller=calls.person())  # a person may take long
        try:
            if key == "d":
                rules.dismiss(fresh.notes, page[chosen])
                print("It will not be proposed again.")
            else:
                _kept(as_json(rules.keep(fresh.note_writer, page[chosen], text)))
            del page[chosen]
        except MemoError as error:
            terminal.error(error.worded(calls.WORDING))
    return True


def _kept(reply: Json) -> None:
    print(f"Saved as {rendering.brief_note(reply['note']['id'], reply['note']['text'])}")

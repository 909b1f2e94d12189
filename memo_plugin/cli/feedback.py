"""Judge a recorded search, or list them. Searches are recorded only after `memo feedback --on`."""

from argparse import ArgumentParser, Namespace

from memo_plugin.cli.shared import calls, parsing
from memo_plugin.cli.shared.terminal import line, paint
from memo_plugin.errors import MemoError
from memo_plugin.model import Json
from memo_plugin.recall.context import Context
from memo_plugin.upkeep import feedback

_SHOWN_HITS = 3


def declare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    meanings = "useful: the snippet sufficed; partial: the session had to be read"
    add("verdict", nargs="?", choices=feedback.VERDICTS, help=meanings)
    add("search", nargs="?", metavar="SEARCH", help="a search's id (default: the latest)")
    add("--session", type=parsing.text, metavar="ID", help="the session that held the answer")
    add("-n", "--limit", type=int, default=20, metavar="N", help="list this many (default: 20)")
    add("--on", dest="switch", action="store_true", default=None, help="start recording searches")
    add("--off", dest="switch", action="store_false", help="stop; the records stay")


def run(args: Namespace) -> int:
    with calls.opened(args) as context:
        if args.switch is not None:
            feedback.switch(context, args.switch)
            said = "Searches are now recorded." if args.switch else "Searches are not recorded."
            return calls.show(args, {"ok": True, "tally": args.switch}, lambda _: print(said))
        if args.verdict:
            return _judge(context, args)
        if args.session:
            raise MemoError("--session goes with a verdict, as in `memo feedback missed`.")
        reply = {
            "tally": feedback.is_on(context),
            "searches": feedback.searches(context, args.limit),
        }
    return calls.show(args, reply, _view)


def _judge(context: Context, args: Namespace) -> int:
    chosen = args.search or next((one["id"] for one in feedback.searches(context, 1)), None)
    if chosen is None:
        raise MemoError("No search is recorded. Run `memo feedback --on`, and search again.")
    feedback.judge(context, chosen, args.verdict, args.session)
    reply = {"ok": True, "searchId": chosen, "verdict": args.verdict}
    return calls.show(args, reply, lambda _: print(f"Marked {line(chosen)} as {args.verdict}."))


def _view(reply: Json) -> None:
    for search in reply["searches"]:
        verdict = paint(
            f"{search['verdict'] or 'unjudged':<8}", "good" if search["verdict"] else "dim"
        )
        print(
            paint(search["id"], "name"),
            search["date"],
            verdict,
            line(search["query"])[:200],
            sep="  ",
        )
        for hit in search["hits"][:_SHOWN_HITS]:
            print(f"    {paint(line(hit['sessionId']), 'dim')}  {line(hit['title'])}")
    if not reply["tally"]:
        print("Searches are not being recorded. `memo feedback --on` starts that.")
    elif not reply["searches"]:
        print("No search has been recorded yet.")

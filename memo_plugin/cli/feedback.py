"""``memo feedback``."""

from argparse import ArgumentParser, Namespace

from memo_plugin.cli import calls, parsing
from memo_plugin.cli.terminal import line, paint
from memo_plugin.context import Context
from memo_plugin.errors import Invalid, NotFound
from memo_plugin.model import Json
from memo_plugin.search import feedback
from memo_plugin.tools.replies import as_json

_SHOWN_HITS = 3
_RETRACT = "retract"
_PAUSED = "Memo is paused, so no search is recorded until `memo resume`."


def declare_feedback(parser: ArgumentParser) -> None:
    add = parser.add_argument
    meanings = "useful: the snippet sufficed; partial: the session had to be read"
    meanings += f"; {_RETRACT}: take the verdict back"
    add("verdict", nargs="?", choices=(*feedback.VERDICTS, _RETRACT), help=meanings)
    add("search", nargs="?", metavar="SEARCH", help="a search's id (default: the latest)")
    add("--session", type=parsing.text, metavar="ID", help="the session that held the answer")
    add("-n", "--limit", type=int, default=20, metavar="N", help="list this many (default: 20)")
    add("--on", dest="switch", action="store_true", default=None, help="start recording searches")
    add("--off", dest="switch", action="store_false", help="stop; the records stay")


def run_feedback(args: Namespace) -> int:
    """Judge a recorded search, or list them. They are recorded only after `memo feedback --on`."""
    with calls.opened(args) as context:
        if args.switch is not None:
            context.home.switch("tally", args.switch)
            said = "Searches are now recorded." if args.switch else "Searches are not recorded."
            if args.switch and context.paused:
                said = f"The tally is on. {_PAUSED}"
            return calls.show(args, {"ok": True, "tally": args.switch}, lambda _: print(said))
        if args.session and args.verdict not in feedback.VERDICTS:
            raise Invalid("--session goes with a verdict, as in `memo feedback missed`.")
        if args.verdict:
            return _judge(context, args)
        reply = {
            "tally": context.settings.tally,
            "searches": as_json(feedback.searches(context.sessions, args.limit)),
        }
        if context.paused:
            reply["paused"] = True
    return calls.show(args, reply, _view)


def _judge(context: Context, args: Namespace) -> int:
    chosen = args.search or next((one.id for one in feedback.searches(context.sessions, 1)), None)
    if chosen is None:
        raise NotFound("No search is recorded.", hint="Run `memo feedback --on`, and search again.")
    if args.verdict == _RETRACT:
        judged = feedback.retract(context.sessions, chosen)
    else:
        judged = feedback.judge(context.sessions, chosen, args.verdict, args.session)
    said = f"Marked {line(chosen)} as {judged.verdict or 'unjudged'}."
    if judged.named and judged.right:
        said += f" The right session is {line(judged.right)}."
    reply = {"ok": True, "searchId": chosen, "verdict": judged.verdict}
    return calls.show(args, reply, lambda _: print(said))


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
        if filters := [f"{name}: {value}" for name, value in search["filters"].items()]:
            print(f"    {paint(line(', '.join(filters)), 'dim')}")
        _sessions(search)
    if not reply["tally"]:
        print("Searches are not being recorded. `memo feedback --on` starts that.")
    elif reply.get("paused"):
        print(_PAUSED)
    elif not reply["searches"]:
        print("No search has been recorded yet.")


def _sessions(search: Json) -> None:
    """The first hits, and the right session wherever it stood."""
    titles = {hit["sessionId"]: hit["title"] for hit in search["hits"][:_SHOWN_HITS]}
    if search["right"]:
        titles[search["right"]] = search["rightTitle"]
    for name, title in titles.items():
        mark = f"  {paint('(right session)', 'good')}" if name == search["right"] else ""
        print(f"    {paint(line(name), 'dim')}  {line(title)}{mark}")

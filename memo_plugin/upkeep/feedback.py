"""Judging the searches in the tally."""

from typing import get_args

import msgspec

from memo_plugin.errors import MemoError
from memo_plugin.model import Json
from memo_plugin.recall.context import Context
from memo_plugin.tally import log
from memo_plugin.tally.log import Tally, Verdict
from memo_plugin.text.times import day
from memo_plugin.upkeep import config

VERDICTS: tuple[str, ...] = get_args(Verdict)


def is_on(context: Context) -> bool:
    return context.settings.tally


def switch(context: Context, on: bool) -> None:
    config.switch(context.home, "tally", on)


def searches(context: Context, limit: int = 50) -> list[Json]:
    """Newest first."""
    recorded = [one for one in Tally(context.home).read() if not context.excludes(one.project)]
    with context.history.archive.reading() as reader:

        def hit(name: str, seq: int) -> Json:
            session = reader.named(name)
            title = session.label if session and session.visible else ""
            return {"sessionId": name, "seq": seq, "title": title}

        return [
            {name: getattr(one, name) for name in ("id", "time", "query", "project", "host")}
            | {"date": day(one.time), "hits": [hit(*pair) for pair in one.hits]}
            | {"verdict": one.verdict, "right": one.right}
            for one in recorded[::-1][: max(0, limit)]
        ]


def judge(context: Context, search_id: str, verdict: str, session_id: str | None = None) -> None:
    """Without ``session_id``, the right session of a useful or partial search is its first hit."""
    tally = Tally(context.home)
    if verdict not in VERDICTS:
        raise MemoError(f"{verdict!r:.40} is no verdict. Choose from: {', '.join(VERDICTS)}.")
    search = next((one for one in tally.read() if one.id == search_id), None)
    if search is None:
        raise MemoError(f"The tally has no search {search_id!r:.40}. `memo feedback` lists them.")
    if session_id:
        with context.history.archive.reading() as reader:
            context.scope("all").find(reader, session_id)
    elif verdict in ("useful", "partial") and search.hits:
        session_id = search.hits[0][0]
    tally.add(log.Judgement(log.VERSION, search_id, msgspec.convert(verdict, Verdict), session_id))

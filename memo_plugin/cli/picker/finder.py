"""What the picker asks of the home. Nothing here draws, counts a use or records a search."""

from dataclasses import replace
from typing import Literal, NamedTuple

from memo_plugin.app import Engine
from memo_plugin.cli import calls, rendering
from memo_plugin.context import Context
from memo_plugin.landed import verdicts
from memo_plugin.model import Json
from memo_plugin.search.combined import search
from memo_plugin.search.question import Question
from memo_plugin.store import projects
from memo_plugin.text.times import day
from memo_plugin.tools.replies import as_json

Reach = Literal["branch", "project", "everything"]
_REACHES: tuple[Reach, ...] = ("branch", "project", "everything")

#: How many messages a preview has before and after its passage.
_BEFORE, _AFTER = 4, 12
_LAST = 6


class Asked(NamedTuple):
    text: str
    reach: Reach
    limit: int


class Found(NamedTuple):
    asked: Asked
    #: As a search's reply has them, with short ids.
    hits: list[Json]
    #: In a listing, how many there are in all.
    total: int | None = None
    is_weak: bool = False
    #: The words to highlight.
    words: str = ""
    #: An error, or what the results lack.
    notice: str = ""


class Finder:
    """Any thread may use it."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        context = self.context()
        self.project, self.branch = context.project.path, projects.branch(context.root)
        self.reaches = _REACHES if self.branch else _REACHES[1:]

    def context(self) -> Context:
        return self._engine.context(calls.person(), wording=calls.WORDING)

    def first_reach(self) -> Reach:
        """The narrowest that has sessions. A trunk's history is that of the whole project."""
        context = self.context()
        if (
            self.branch
            and not projects.is_trunk(context.root, self.branch)
            and context.sessions.exist("project", self.branch)
        ):
            return "branch"
        is_elsewhere = not context.sessions.exist("project") and context.sessions.exist("all")
        return "everything" if is_elsewhere else "project"

    def find(self, asked: Asked) -> Found:
        context = self.context()
        scope = context.sessions.scope("all" if asked.reach == "everything" else "project")
        scope = replace(scope, branch=self.branch if asked.reach == "branch" else None)
        question = Question(asked.text, scope, asked.limit, typing=True)
        reply = as_json(search(context, question, with_repository=False), calls.WORDING)
        if "total" in reply:  # a listing is in the order of the last days
            for hit in reply["sessions"]:
                hit["date"] = day(context.sessions.find(hit["sessionId"], "all").updated or 0)
        calls.shorten_ids(context, reply)
        return Found(
            asked,
            reply["sessions"],
            reply.get("total"),
            reply["confidence"] != "strong",
            " ".join([asked.text, *reply.get("corrections", {}).values()]).strip(),
            next(iter(reply.get("warnings", ())), ""),
        )

    def around(self, hit: Json) -> list[Json]:
        """The messages around a hit's passage. Of a session that is only listed, how it ended."""
        sessions, name, seq = self.context().sessions, hit["sessionId"], hit["seq"]
        if hit["mode"] != "recent":
            return rendering.messages(sessions.messages(name, "all", seq - _BEFORE, seq + _AFTER))
        end = sessions.find(name, "all").next_seq
        last = sessions.messages(name, "all", max(seq + 1, end - 4 * _AFTER))
        said = [one for one in last if one.kind.role in ("user", "assistant")][-_LAST:]
        return rendering.messages([*sessions.messages(name, "all", seq, seq), *said])

    def whole(self, hit: Json) -> list[Json]:
        return rendering.messages(self.context().sessions.messages(hit["sessionId"], "all"))

    def landed(self, hit: Json) -> Json | None:
        """Nothing, until the sync has read the repository."""
        sessions = self.context().sessions
        session = sessions.find(hit["sessionId"], "all")
        verdict: Json | None = as_json(verdicts.of_one(sessions, session, seconds=0))
        return verdict

"""The tuning data, as examples: what the ranker saw of each question, and which of it was right."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import patch

import numpy as np

from bench.answers.scoring import Asked, questions
from bench.recall import coding, data
from bench.recall.systems import Config, configure, scratch
from memo_plugin import Memo
from memo_plugin.rank import scoring
from memo_plugin.rank.query import unquoted
from memo_plugin.rank.ranker import DEPTH
from memo_plugin.rank.ranking import Options, Ranked, rank
from memo_plugin.search import meaning
from memo_plugin.sessions.corpus import corpus_of
from memo_plugin.sessions.scope import Scope

#: More rivals than a search reads, since the present weights chose those and would bias the fit.
_READ = 120


@dataclass
class Example:
    """The signals of some rivals, and which of them are right."""

    signals: list[dict[str, float]]
    gold: np.ndarray


@dataclass
class Seen:
    """One question's passages, and its sessions."""

    passages: Example
    sessions: Example
    #: Only for a question about a coding history, put as a person would.
    support: float | None


class Store:
    """A history in a real home, with what is asked of it."""

    def __init__(
        self, memo: Memo, asked: Sequence[data.Question | Asked], threads: dict[str, str]
    ) -> None:
        self._engine, self._asked, self._threads = memo._engine, asked, threads

    def seen(self) -> Iterator[Seen]:
        history, settings = self._engine.history, self._engine.settings
        with history.view() as (reader, snapshot):
            ids = {session.number: session.id for session in reader.sessions()}
            for question in self._asked:
                corpus = corpus_of(Scope(None), reader, snapshot, None)
                now = datetime.now(UTC) if isinstance(question, Asked) else question.now
                options = Options(DEPTH, now.astimezone())
                if settings.meaning:
                    models, warnings = meaning.of_sessions(history, settings, corpus)
                    if warnings:
                        raise SystemExit(warnings[0])
                    options = replace(options, models=models)
                with patch.object(scoring, "READ", scoring.READ if settings.meaning else _READ):
                    ranked = rank(corpus, unquoted(question.text), options)
                yield self._judged(question, ranked, ids, snapshot.columns.seq.item)

    def _judged(
        self,
        question: data.Question | Asked,
        ranked: Ranked,
        ids: dict[int, str],
        seq: Callable[[int], int],
    ) -> Seen:
        hits = ranked.hits
        passages = [one for hit in hits for one in hit.passages]
        if isinstance(question, Asked):
            gold = {one: question.is_held_by(one.reading.text) for one in passages}
            right = [any(gold[one] for one in hit.passages) for hit in hits]
        else:
            gold = {o: (ids[o.group], seq(o.passage.doc)) in question.evidence for o in passages}
            names = (ids[hit.group] for hit in hits)
            right = [self._threads.get(name, name) in question.gold for name in names]
        return Seen(
            Example([one.signals for one in passages], np.array(list(gold.values()), bool)),
            Example([hit.signals for hit in hits], np.array(right, bool)),
            ranked.support if isinstance(question, Asked) and question.form == "query" else None,
        )


@contextmanager
def stores(
    folder: Path, histories: Sequence[Path], config: Config, step: int = 1
) -> Iterator[dict[str, list[Store]]]:
    """By the name of each set. Of a conversation's questions, every ``step``th is asked."""
    haystacks = list(data.longmemeval(folder / "longmemeval" / "s-tune-40.json.xz"))
    chats = {"longmemeval": haystacks, "pooled": [data.pooled(haystacks)]}
    # The models cannot read Chinese.
    for name, file in [("locomo", ""), *([] if config else [("locomo-zh", "-zh")])]:
        talks = data.locomo(folder / f"locomo/locomo10{file}.json.xz", 0, data.TUNED_CONVERSATIONS)
        chats[name] = [replace(talk, questions=talk.questions[::step]) for talk in talks]
    with ExitStack() as stack:
        found = {name: [_of_chat(stack, one, config) for one in chats[name]] for name in chats}
        for history in histories:
            home = stack.enter_context(scratch())
            with coding.unpacked(history) as logs, coding.opened(home, logs) as memo:
                configure(home, config)
                memo.sync()
            memo = stack.enter_context(Memo(home))
            answerable = [one for one in questions(history) if one.quotes]
            # Rereading is slow, so meaning is fitted to one form of each question.
            answerable = [one for one in answerable if not config or one.form == "query"]
            found[history.resolve().name] = [Store(memo, answerable, {})]
            if history.resolve() == (folder / "coding").resolve():
                tuned = coding.split(coding.questions(history))["tuned"]
                asked = [one for one in tuned if one.type in ("why", "commit, no leak")]
                found["sessions of coding"] = [Store(memo, asked, coding.threads(history))]
        yield found


def _of_chat(stack: ExitStack, history: data.History, config: Config) -> Store:
    place = stack.enter_context(scratch())
    data.write_import(history.sessions, place / "history.jsonl")
    memo = stack.enter_context(Memo(place / "home"))
    configure(place / "home", config)
    memo.import_sessions(place / "history.jsonl")
    return Store(memo, history.questions, {})

"""Fit the ranker's weights, and the bar for strong confidence, on the tuning data alone."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from bench.recall import coding, data
from memo_plugin import Memo
from memo_plugin.index.build import Document
from memo_plugin.index.snapshot import Snapshot
from memo_plugin.model import MessageKind
from memo_plugin.rank import weights
from memo_plugin.rank.corpus import Corpus
from memo_plugin.rank.query import unquoted
from memo_plugin.rank.ranker import RERANK_DEPTH, Hit
from memo_plugin.rank.ranking import Options, Ranked, rank
from memo_plugin.sessions.scope import Scope

#: Each set's weight in the loss. Two sets that share their questions count for less.
SET_WEIGHTS = {"locomo": 1.0, "locomo-zh": 0.6, "longmemeval": 0.6, "pooled": 1.0, "coding": 1.0}
#: No question in the data is a phrase of its answer, so this weight cannot be learnt from it.
UNFITTED = {"phrase": 2.0}
#: How often another haystack's question may be called strong. The tuning questions are of few
#: types and so resemble each other; a stratified sample raises about two points fewer alarms.
FALSE_ALARMS = 0.115
_RIDGE = 1e-3
_NAMES = [name for name in weights.WEIGHTS if name not in UNFITTED]


class Store:
    """A history indexed in memory, since fitting needs the signals and not the replies."""

    def __init__(self, history: data.History) -> None:
        self.history = history
        self._documents: list[Document] = []
        for group, session in enumerate(history.sessions, 1):
            time = int(session.time.timestamp() * 1000)
            for seq, (role, text) in enumerate(session.messages):
                number = len(self._documents)
                kind = MessageKind.USER if role == "user" else MessageKind.ASSISTANT
                self._documents.append(Document(number, group, seq, kind, time, text))
        self._snapshot = Snapshot.of(self._documents)

    def ranked(self, question: data.Question, limit: int) -> Ranked:
        corpus = Corpus(self._snapshot, lambda doc: self._documents[doc].text)
        return rank(corpus, question.text, Options(limit, question.now.astimezone()))

    def examples(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """For each question, the leading sessions' signals, and which of them are gold."""
        for question in self.history.questions:
            hits = self.ranked(question, RERANK_DEPTH).hits
            gold = [self.history.sessions[hit.group - 1].id in question.gold for hit in hits]
            yield _signals(hits), np.array(gold)


class CodingStore:
    """A coding history in a real home, with the tuned half of its questions in words."""

    def __init__(self, folder: Path, memo: Memo) -> None:
        self._memo, self._threads = memo, coding.threads(folder)
        asked = coding.split(coding.questions(folder))["tuned"]
        self._questions = [each for each in asked if each.type in ("why", "commit, no leak")]

    def examples(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        with self._memo._engine.history.view() as (reader, snapshot):
            for question in self._questions:
                corpus = Scope(None).corpus(reader, snapshot, None)
                hits = rank(
                    corpus, unquoted(question.text), Options(RERANK_DEPTH, question.now)
                ).hits
                sessions = reader.numbered(hit.group for hit in hits)
                gold = [self._threads.get(sessions[hit.group].id) in question.gold for hit in hits]
                yield _signals(hits), np.array(gold)


def _signals(hits: list[Hit]) -> np.ndarray:
    return np.array([[hit.signals[name] for name in _NAMES] for hit in hits])


@contextmanager
def coding_stores(folder: Path) -> Iterator[dict[str, list[CodingStore]]]:
    with coding.unpacked(folder) as logs, coding.opened(logs / "home", logs) as memo:
        memo.sync()
        yield {"coding": [CodingStore(folder, memo)]}


def tuning_stores(folder: Path) -> dict[str, list[Store]]:
    haystacks = list(data.longmemeval(folder / "longmemeval" / "s-tune-40.json.xz"))
    histories = {
        "locomo": data.locomo(folder / "locomo/locomo10.json.xz", 0, data.TUNED_CONVERSATIONS),
        "locomo-zh": data.locomo(
            folder / "locomo/locomo10-zh.json.xz", 0, data.TUNED_CONVERSATIONS
        ),
        "longmemeval": haystacks,
        "pooled": [data.pooled(haystacks)],
    }
    return {name: list(map(Store, found)) for name, found in histories.items()}


def fit(examples: list[tuple[np.ndarray, np.ndarray, float]]) -> np.ndarray:
    """Maximise the softmax's chance of a gold session, by Newton's method. None is negative."""
    fitted = np.ones(len(_NAMES))
    for _ in range(15):
        gradient, curvature = _RIDGE * fitted, _RIDGE * np.eye(len(fitted))
        for signals, gold, weight in examples:
            chances = np.exp(signals @ fitted)
            chances /= chances.sum()
            gradient += weight * signals.T @ (chances - chances * gold / (chances @ gold))
            centred = signals - chances @ signals
            curvature += weight * (centred.T * chances) @ centred
        free = (fitted > 0) | (gradient < 0)
        fitted[free] -= np.linalg.solve(curvature[np.ix_(free, free)], gradient[free])
        fitted = np.maximum(fitted, 0)
    return fitted


def fit_weights(stores: dict[str, list[Store] | list[CodingStore]]) -> dict[str, float]:
    examples = []
    for name, found in stores.items():
        asked = [example for store in found for example in store.examples()]
        first = np.mean([gold[:1].any() for _, gold in asked])
        print(f"{name}: hit@1 {100 * first:.1f} of {len(asked)}")
        examples += [
            (signals, gold, SET_WEIGHTS[name] / len(asked)) for signals, gold in asked if gold.any()
        ]
    return dict(zip(_NAMES, fit(examples).round(1).tolist(), strict=True)) | UNFITTED


def fit_strong(stores: list[Store]) -> float:
    """Ask every haystack every question, and set the bar by those that are not its own."""
    own, foreign = [], []
    for store in stores:
        held = {session.id for session in store.history.sessions}
        for other in stores:
            question = other.history.questions[0]
            if other is store or not question.gold & held:
                (own if other is store else foreign).append(store.ranked(question, 10).support)
    bar = round(float(np.quantile(foreign, 1 - FALSE_ALARMS)), 3)
    print(f"strong from {bar}: {np.mean(np.array(own) >= bar):.0%} of the haystacks' own questions")
    return bar


def report_small(stores: list[Store], bar: float) -> None:
    """Confidence in histories of a few sessions: a gold one and some others, or others alone."""
    for size in (1, 3, 10):
        strong: dict[bool, list[bool]] = {True: [], False: []}
        for store in stores:
            question, sessions = store.history.questions[0], store.history.sessions
            others = [session for session in sessions if session.id not in question.gold]
            gold = next(session for session in sessions if session.id in question.gold)
            for has_gold, chosen in ((True, [gold, *others]), (False, others)):
                ranked = Store(data.History("small", chosen[:size], [])).ranked(question, 10)
                strong[has_gold].append(ranked.support >= bar)
        with_gold, without = np.mean(strong[True]), np.mean(strong[False])
        print(f"{size} sessions: strong {with_gold:.0%} with a gold one, {without:.0%} without")


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("--write", action="store_true", help="rewrite rank/weights.py")


def run(args: Namespace) -> int:
    stores = tuning_stores(args.data)
    # The weights choose which sessions lead, so the second round sees the first one's choice.
    with coding_stores(args.data / "coding") as more:
        for _ in range(2):
            weights.WEIGHTS.update(fit_weights(stores | more))
            print(weights.WEIGHTS)
    bar = fit_strong(stores["longmemeval"])
    report_small(stores["longmemeval"], bar)
    if args.write:
        rows = "".join(f'    "{name}": {weight},\n' for name, weight in weights.WEIGHTS.items())
        Path(weights.__file__).write_text(
            f'"""{weights.__doc__}"""\n\nWEIGHTS = {{\n{rows}}}\n'
            f"#: The least support that is called strong.\nSTRONG = {bar}\n"
        )
    return 0

"""Fit the weights of meaning's signals, beside the default score, on the tuning data alone."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from bench.recall import coding, data
from bench.recall.systems import configure, scratch, with_meaning
from memo_plugin import Memo
from memo_plugin.app import Engine
from memo_plugin.rank.meaning import weights
from memo_plugin.rank.meaning.ranker import REREAD_HITS
from memo_plugin.rank.ranking import Options, rank
from memo_plugin.search import meaning
from memo_plugin.sessions.scope import Scope

#: Each set's weight in the loss. The models cannot read the Chinese set.
SET_WEIGHTS = {"why": 0.6, "commit, no leak": 0.6, "longmemeval": 0.35, "pooled": 0.45, "locomo": 1}
_RIDGE = 3e-4


@dataclass
class Example:
    """One question's hits that were reread."""

    #: A row for each hit: its default score, and then meaning's signals.
    values: np.ndarray
    gold: np.ndarray


def _examples(
    home: Path, questions: Sequence[data.Question], thread_of: dict[str, str]
) -> Iterator[Example]:
    with Engine(home) as engine, engine.history.view() as (reader, snapshot):
        names = {one.number: thread_of.get(one.id, one.id) for one in reader.sessions()}
        for question in questions:
            corpus = Scope(None).corpus(reader, snapshot, None)
            models, warnings = meaning.of_sessions(engine.history, engine.settings, corpus)
            if warnings:
                raise SystemExit(warnings[0])
            options = Options(REREAD_HITS, question.now.astimezone(), models=models)
            ranked = rank(corpus, question.text, options)
            hits = [hit for hit in ranked.hits if "reread" in hit.signals]
            signals = [[hit.signals.get(name, 0) for name in weights.WEIGHTS] for hit in hits]
            added = np.reshape(signals, (len(hits), len(weights.WEIGHTS)))
            default = [hit.score for hit in hits] - added @ list(weights.WEIGHTS.values())
            gold = np.array([names[hit.group] in question.gold for hit in hits], bool)
            yield Example(np.column_stack([default, added]), gold)


def _of_chat(history: data.History) -> list[Example]:
    with scratch() as folder:
        home, file = folder / "home", folder / "history.jsonl"
        data.write_import(history.sessions, file)
        with Memo(home) as memo:
            configure(home, with_meaning())
            memo.import_sessions(file)
        return list(_examples(home, history.questions, {}))


def _of_coding(folder: Path) -> dict[str, list[Example]]:
    tuned, config = coding.split(coding.questions(folder))["tuned"], with_meaning()
    with coding.unpacked(folder) as logs, scratch() as home:
        with coding.opened(home, logs) as memo:
            configure(home, config)
            memo.sync()
        asked = {kind: [one for one in tuned if one.type == kind] for kind in coding.KINDS}
        return {
            kind: list(_examples(home, questions, coding.threads(folder)))
            for kind, questions in asked.items()
            if kind in SET_WEIGHTS
        }


def tuning_examples(folder: Path, step: int) -> dict[str, list[Example]]:
    haystacks = list(data.longmemeval(folder / "longmemeval" / "s-tune-40.json.xz"))
    talks = data.locomo(folder / "locomo" / "locomo10.json.xz", 0, data.TUNED_CONVERSATIONS)
    histories = {
        "longmemeval": haystacks,
        "pooled": [data.pooled(haystacks)],
        "locomo": [replace(talk, questions=talk.questions[::step]) for talk in talks],
    }
    return _of_coding(folder / "coding") | {
        name: [example for history in found for example in _of_chat(history)]
        for name, found in histories.items()
    }


def fit(sets: dict[str, list[Example]]) -> np.ndarray:
    """Maximise the softmax's chance of a gold session. The default score's weight comes out 1."""
    size = 1 + len(weights.WEIGHTS)
    fitted = np.ones(size)
    for _ in range(20):
        gradient, curvature = _RIDGE * fitted, _RIDGE * np.eye(size)
        for name, examples in sets.items():
            weight = SET_WEIGHTS[name] / len(examples)
            for example in (one for one in examples if one.gold.any()):
                chances = np.exp(example.values @ fitted)
                chances /= chances.sum()
                wanted = chances * example.gold / (chances @ example.gold)
                gradient += weight * example.values.T @ (chances - wanted)
                centred = example.values - chances @ example.values
                curvature += weight * (centred.T * chances) @ centred
        # Half steps, since whole ones overshoot from so far off.
        fitted -= np.linalg.solve(curvature, gradient) / 2
    return fitted / fitted[0]


def _hit_at_1(examples: list[Example], fitted: np.ndarray) -> float:
    firsts = (one.gold[np.argmax(one.values @ fitted)] for one in examples if one.gold.any())
    return 100 * sum(firsts) / len(examples)


def declare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("data", type=Path, help="the folder of data sets")
    add("--step", type=int, default=3, metavar="N", help="ask every Nth question of LoCoMo")
    add("--write", action="store_true", help="rewrite rank/meaning/weights.py")


def run(args: Namespace) -> int:
    sets = tuning_examples(args.data, args.step)
    fitted = fit(sets).round(1)
    for name, examples in sets.items():
        print(f"{name}: hit@1 {_hit_at_1(examples, fitted):.1f} of {len(examples)}")
    found = dict(zip(weights.WEIGHTS, fitted[1:].tolist(), strict=True))
    print(found)
    if args.write:
        rows = "".join(f'    "{name}": {weight},\n' for name, weight in found.items())
        Path(weights.__file__).write_text(f'"""{weights.__doc__}"""\n\nWEIGHTS = {{\n{rows}}}\n')
    return 0

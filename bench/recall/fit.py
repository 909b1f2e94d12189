"""Fit the ranker's weights, or those that meaning adds, on the tuning data alone."""

import re
from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import ModuleType

import numpy as np

from bench.answers import command
from bench.answers.scoring import Outcome, questions
from bench.recall import tuning
from bench.recall.systems import with_meaning
from bench.recall.tuning import Example, Seen
from memo_plugin.rank import weights
from memo_plugin.rank.meaning import weights as meaning_weights

#: Each chat set's weight in the loss of passages, and of sessions. Two that share their questions
#: count for less. The coding histories share ``_CODING``, by how many questions each has.
_CHAT = {
    "locomo": (0.5, 1.0),
    "locomo-zh": (0.3, 0.6),
    "longmemeval": (0.25, 0.6),
    "pooled": (0.3, 1.0),
    "sessions of coding": (0.0, 0.5),
}
_CODING = (3.6, 0.3)
#: No question in the data is a phrase of its answer, and no answer was rewound.
#: A session's ``vectors`` repeats what its passages' score holds, and only breaks near ties.
_UNFITTED = ("phrase", "rewound", "vectors")
#: The share of the answerable questions that is called strong. More would be wrong too often.
_STRONG_SHARE = 0.29
#: How strongly the weights of passages, and of sessions, are drawn toward 0.
_RIDGES = (3e-3, 1e-3)

Weights = dict[str, float]
Sets = Mapping[str, Sequence[Seen]]


def fitted(
    examples: Sequence[tuple[Example, float]], start: Weights, free: list[str], ridge: float
) -> Weights:
    """Maximise the softmax's chance of a right rival, by Newton's method."""
    prepared = []
    for example, weight in examples:
        if weight and example.gold.any():
            table = np.array([[one.get(name, 0) for name in start] for one in example.signals])
            fixed = table @ [0 if name in free else value for name, value in start.items()]
            columns = table[:, [list(start).index(name) for name in free]]
            prepared.append((columns, fixed, example.gold, weight))
    values = np.array([start[name] for name in free])
    for _ in range(8):
        gradient, curvature = ridge * values, ridge * np.eye(len(free))
        for signals, fixed, gold, weight in prepared:
            scores = signals @ values + fixed
            chances = np.exp(scores - scores.max())
            chances /= chances.sum()
            gradient += weight * signals.T @ (chances - chances * gold / (chances @ gold))
            centred = signals - chances @ signals
            curvature += weight * (centred.T * chances) @ centred
        # Whole steps overshoot from far off.
        values = values - 0.7 * np.linalg.solve(curvature, gradient)
    return dict(zip(free, values.round(2).tolist(), strict=True))


def refit(sets: Sets, module: ModuleType) -> None:
    """Change a module's two tables of weights in place."""
    asked = sum(len(seen) for name, seen in sets.items() if name not in _CHAT)
    for level, (table, part) in enumerate((("PASSAGE", "passages"), ("SESSION", "sessions"))):
        examples = [
            (getattr(one, part), _CHAT[name][level] / len(seen) if name in _CHAT else share)
            for name, seen in sets.items()
            for share in [_CODING[level] / max(1, asked)]
            for one in seen
        ]
        own = getattr(module, table)
        free = [name for name in own if name not in _UNFITTED]
        if own is meaning_weights.PASSAGE:
            # `vectors` chooses what is reread, and serves alone if the cross-encoder is missing.
            start = weights.PASSAGE | {"vectors": own["vectors"]}
            own.update(fitted(examples, start, ["vectors"], _RIDGES[level]))
        own.update(fitted(examples, getattr(weights, table) | own, free, _RIDGES[level]))
    if module is weights:
        supports = [one.support for seen in sets.values() for one in seen if one.support]
        weights.STRONG = round(float(np.quantile(supports, 1 - _STRONG_SHARE)), 2)


def declare(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("data", type=Path, help="the folder of data sets")
    add("histories", type=Path, nargs="+", metavar="DIR", help="coding histories with answers")
    add("--meaning", action="store_true", help="fit what meaning adds, beside the default weights")
    add("--step", type=int, default=1, metavar="N", help="ask every Nth question of LoCoMo")
    add("--held-out", action="store_true", help="score each history by weights fitted without it")
    add("--write", action="store_true", help="rewrite the file of weights")


def run(args: Namespace) -> int:
    module, config = (meaning_weights, with_meaning()) if args.meaning else (weights, {})
    with tuning.stores(args.data, args.histories, config, args.step) as stores:
        sets = {
            name: [one for store in own for one in store.seen()] for name, own in stores.items()
        }
    for name, seen in sets.items():
        first = np.mean([one.sessions.gold[:1].any() for one in seen])
        print(f"{name}: hit@1 {100 * first:.1f} of {len(seen)}, by the present weights")
    if args.held_out:
        system, outcomes = "meaning" if args.meaning else "memo", list[Outcome]()
        for history in args.histories:
            refit({name: sets[name] for name in sets if name != history.resolve().name}, module)
            outcomes += command.measure(history, questions(history), [system])[system]
        print(command.table({system: outcomes}))
    refit(sets, module)
    print(module.PASSAGE, module.SESSION, sep="\n")
    if args.write:
        _write(module)
    return 0


def _write(module: ModuleType) -> None:
    path = Path(module.__file__ or "")
    text = path.read_text(encoding="utf-8")
    for name in ("PASSAGE", "SESSION"):
        rows = "".join(f'    "{key}": {value},\n' for key, value in getattr(module, name).items())
        text = re.sub(rf"(?s){name} = {{.*?}}", f"{name} = {{\n{rows}}}", text)
    text = re.sub("STRONG = .*", f"STRONG = {weights.STRONG}", text)
    path.write_text(text, encoding="utf-8")

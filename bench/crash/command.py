"""``python -m bench crash``"""

import tempfile
from argparse import ArgumentParser, Namespace
from pathlib import Path

from bench.crash.jobs import JOBS
from bench.crash.rounds import Rehearsal, Result
from memo_plugin.rank.encoders import loading
from memo_plugin.rank.encoders.model_files import CROSS_ENCODER, Unusable


def declare(parser: ArgumentParser) -> None:
    parser.add_argument("--rounds", type=int, default=1000, help="how many (default: 1000)")
    parser.add_argument("--seed", type=int, default=0, help="the first round's (default: 0)")
    parser.add_argument(
        "--job", action="append", choices=JOBS, help="only this job; may be repeated"
    )
    parser.add_argument(
        "--models", type=Path, help="the folder of the cross-encoder, which then rereads the hits"
    )


def _play(name: str, seeds: list[int], models: Path | None) -> list[Result]:
    results = []
    with tempfile.TemporaryDirectory() as folder:
        rehearsal = Rehearsal(name, Path(folder), models)
        for seed in seeds:
            results.append(rehearsal.round(seed))
            for fault in results[-1].faults:
                print(f"{name}, seed {seed}: {fault}", flush=True)
    return results


def _show(name: str, results: list[Result]) -> None:
    kills, midway = sum(one.kills for one in results), sum(one.midway for one in results)
    failed = sum(bool(one.faults) for one in results)
    print(f"{name:12}{len(results):8}{kills:8}{midway:8}{failed:8}", flush=True)


def _load_models(models: Path | None) -> bool:
    try:
        loading.word_vectors()
        if models:
            loading.cross_encoder(str(models))
    except Unusable as error:
        print(f"The rounds of vectors were not run. {error}")
        return False
    reread = f"reread by {CROSS_ENCODER}" if models else "not reread, for lack of --models"
    print(f"(Vectors are WordLlama's, and hits are {reread}.)")
    return True


def run(args: Namespace) -> int:
    models, everything = args.models and args.models.resolve(), []
    print(f"{'job':12}{'rounds':>8}{'kills':>8}{'midway':>8}{'faulty':>8}")
    jobs = args.job or list(JOBS)
    for place, name in enumerate(jobs):
        seeds = [
            one for one in range(args.seed, args.seed + args.rounds) if one % len(jobs) == place
        ]
        if not seeds or (name == "vectors" and not _load_models(models)):
            continue
        results = _play(name, seeds, models)
        _show(name, results)
        everything += results
    _show("all", everything)
    return int(len(everything) < args.rounds or any(one.faults for one in everything))

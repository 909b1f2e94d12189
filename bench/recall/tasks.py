"""Runs the systems' work in several processes."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from multiprocessing import get_context

from bench.recall.systems import Outcomes

Task = Callable[[], Outcomes]


def gathered(tasks: Iterable[Task], jobs: int) -> Outcomes:
    outcomes: Outcomes = {}
    for result in _results(tasks, jobs):
        for name, answers in result.items():
            outcomes.setdefault(name, []).extend(answers)
    return outcomes


def _results(tasks: Iterable[Task], jobs: int) -> Iterator[Outcomes]:
    """In order. ``Executor.map`` would read every task at once, and so all of LongMemEval-M."""
    if jobs == 1:
        yield from (task() for task in tasks)
        return
    # A forked child could inherit a lock that one of tantivy's threads holds.
    with ProcessPoolExecutor(jobs, get_context("spawn")) as pool:
        waiting: deque[Future[Outcomes]] = deque()
        for task in tasks:
            waiting.append(pool.submit(task))
            if len(waiting) > 4 * jobs:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)

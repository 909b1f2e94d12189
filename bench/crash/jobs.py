"""The kinds of work that are killed. Each fills a home, and returns the steps to take in it."""

import json
import tarfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from bench.crash import repository
from bench.crash.site import ERROR, LINE, SUBJECT, Site, mark
from memo_plugin.app import Engine

_RELEASED = Path(__file__).resolve().parents[2] / "tests" / "homes"


class Step(NamedTuple):
    """One request. It is acknowledged once it returns, and asked again if it was killed."""

    run: Callable[[Engine], None]
    #: The name of what it erases.
    erases: str | None = None


class Job(NamedTuple):
    """The steps, and the queries whose replies must end as those of an unharmed home."""

    steps: list[Step]
    queries: tuple[str, ...] = ("", "walnut ledger", "缓存过期 queue parser")


def _fill(site: Site, home: Path) -> None:
    with site.open(home) as engine:
        site.load(engine, "old")
        site.note(engine, "kept")
        site.sync(engine)


def _erasure(site: Site, name: str) -> Step:
    return Step(partial(site.erase, name=name), name)


def _importing(site: Site, home: Path) -> Job:
    _fill(site, home)
    return Job([Step(partial(site.load, prefix="new"))])


def _syncing(site: Site, home: Path) -> Job:
    """A first sync, into an empty home."""
    site.work()
    return Job([Step(site.sync)])


def _acting(site: Site, home: Path) -> Job:
    """Logs that were read have grown. Then one of their sessions is erased."""
    site.work()
    _fill(site, home)
    site.work()
    return Job([Step(site.sync), _erasure(site, "logb")], ("walnut ledger", ERROR, LINE, SUBJECT))


def _merge(engine: Engine) -> None:
    engine.history.index.discard()
    engine.history.catch_up()
    engine.history.index.compact(engine.history.dead, 1)


def _merging(site: Site, home: Path) -> Job:
    _fill(site, home)
    return Job([Step(_merge)])


def _erasing(site: Site, home: Path) -> Job:
    _fill(site, home)
    with site.open(home) as engine:
        site.note(engine, "secret")
    again = Step(partial(site.load, prefix="old"))  # must not bring back what was erased
    return Job([_erasure(site, "old1"), _erasure(site, "secret"), again])


def _noting(site: Site, home: Path) -> Job:
    _fill(site, home)
    return Job([Step(partial(site.note, name=f"fact{number}")) for number in range(4)])


def _documenting(site: Site, home: Path) -> Job:
    _fill(site, home)
    with site.open(home) as engine:
        site.add(engine, "manual")
        site.add(engine, "secret")
    add, replace = partial(site.add, name="guide"), partial(site.add, name="manual", edition=1)
    return Job([Step(add), Step(replace), _erasure(site, "secret")])


def _embedding(site: Site, home: Path) -> Job:
    """Meaning has just been switched on. Vectors are made, added to, and purged."""
    _fill(site, home)
    models = f"models = {json.dumps(str(site.models))}"
    reread = models if site.models else "disabled_signals = ['reread']"
    (home / "config.toml").write_text(f"meaning = true\n{reread}\n")
    steps = [Step(site.sync), Step(partial(site.load, prefix="new")), _erasure(site, "old1")]
    return Job(steps, ("walnut ledger",))


_MODULES = ("book", "food", "fuel", "wine", "toys")
_OF_REPOSITORY = tuple(
    query for name in _MODULES for query in (mark(name), f"why is the {name} tariff rounded down")
)


def _commit_and_fill(site: Site, home: Path) -> None:
    repository.git(site, "init", "--initial-branch=main")
    for name in _MODULES[:-1]:
        repository.commit(site, name)
    _fill(site, home)


def _indexing_repository(site: Site, home: Path) -> Job:
    """The first search builds the index of what landed, and that of commits and docs."""
    _commit_and_fill(site, home)
    return Job([Step(site.search)], _OF_REPOSITORY)


def _following_head(site: Site, home: Path) -> Job:
    """Since the last search, one commit was dropped, one reverted and one added."""
    _commit_and_fill(site, home)
    with site.open(home) as engine:
        site.search(engine)
        repository.git(site, "reset", "--hard", "HEAD^")
        repository.git(site, "revert", "--no-edit", "HEAD")
        repository.commit(site, _MODULES[-1])
        site.sync(engine)
    return Job([Step(site.search)], _OF_REPOSITORY)


def _migrating(packed_home: str, site: Site, home: Path) -> Job:
    """Opening the home of an earlier release migrates it."""
    with tarfile.open(_RELEASED / packed_home) as packed:
        packed.extractall(site.folder / "released", filter="data")
    (site.folder / "released" / "home").rename(home)
    return Job([Step(site.sync)], ("", "postgres polling", "缓存 walnut", "flywheel build"))


JOBS: dict[str, Callable[[Site, Path], Job]] = {
    "import": _importing,
    "sync": _syncing,
    "merge": _merging,
    "erase": _erasing,
    "note": _noting,
    "actions": _acting,
    "documents": _documenting,
    "vectors": _embedding,
    "repository": _indexing_repository,
    "head": _following_head,
    "from-0.1.0": partial(_migrating, "1.tar.xz"),
    "from-0.2.0": partial(_migrating, "3.tar.xz"),
}

"""A job is rehearsed once, unharmed. Each round kills it, and is held to that rehearsal."""

import shutil
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from random import Random

from bench.crash import checks, victim
from bench.crash.jobs import JOBS
from bench.crash.site import Site
from memo_plugin.errors import MemoError

_KILLS = 2
_LONGEST_DELAY = 0.002


@dataclass
class Result:
    """What one round found."""

    kills: int = 0
    #: The kills that came after the writer had changed a file, and before its last step returned.
    midway: int = 0
    faults: list[str] = field(default_factory=list)


def _contents(home: Path) -> dict[Path, bytes]:
    """Without what merely opening a home writes: locks, shared memory and an empty journal."""
    paths = (path for path in home.rglob("*") if path.is_file() and path.stat().st_size)
    return {
        path: path.read_bytes()
        for path in paths
        if path.parent.name != "locks" and not path.name.endswith("-shm")
    }


class Rehearsal:
    """A job's first home, what an unharmed writer makes of it, and how many calls that takes."""

    def __init__(self, name: str, folder: Path, models: Path | None = None) -> None:
        self.name, self._site = name, Site(folder.resolve() / name, models)
        self._start = self._site.folder / "start"
        self._job = JOBS[name](self._site, self._start)
        self._start.mkdir(exist_ok=True)
        home = self._copy(self._start, "home")
        with self._site.open(home) as engine:
            #: What the home holds before each step, and after the last.
            self.facts = [checks.facts(engine)]
            for step in self._job.steps:
                step.run(engine)
                self.facts.append(checks.facts(engine))
        for derived in ("index", "document-index", "vectors", "code"):
            shutil.rmtree(home / derived, ignore_errors=True)
        with self._site.open(home) as engine:
            engine.sync()
            self.ending = checks.ending(self._site, engine, self._job.queries)
        unharmed = victim.run(self._site, self._copy(self._start, "home"), self._job.steps)
        self._calls = [0, *unharmed.calls]

    def _copy(self, home: Path, name: str) -> Path:
        copy = self._site.folder / name
        shutil.rmtree(copy, ignore_errors=True)
        return shutil.copytree(home, copy)

    def round(self, seed: int) -> Result:
        """Kill the job, and perhaps its second attempt as well. Then finish it."""
        random, result = Random(f"{self.name} {seed}"), Result()
        try:
            self._play(random, result)
        except (MemoError, RuntimeError) as error:
            result.faults.append(f"the home cannot be used: {error}")
        return result

    def _play(self, random: Random, result: Result) -> None:
        home, steps = self._copy(self._start, "home"), self._job.steps
        done = spent = 0
        for _ in range(random.randint(1, _KILLS)):
            # A second attempt has less to do, since it goes on from where the first died.
            fatal = random.randint(1, max(1, self._calls[-1] - max(spent, self._calls[done])))
            delay, before = random.choice([0, random.uniform(0, _LONGEST_DELAY)]), _contents(home)
            outcome = victim.run(self._site, home, steps[done:], fatal, delay)
            done, spent = done + len(outcome.calls), spent + fatal
            result.kills += outcome.killed
            result.midway += outcome.killed and done < len(steps) and _contents(home) != before
            result.faults += self._broken_promises(home, done)
        result.faults += self._recovery_faults(home, done)

    def _erased(self, done: int) -> list[str]:
        return [step.erases for step in self._job.steps[:done] if step.erases]

    def _broken_promises(self, home: Path, done: int) -> Iterator[str]:
        yield from checks.traces(home, self._erased(done))
        before, after = self.facts[done], self.facts[min(done + 1, len(self._job.steps))]
        # On a copy, since opening and searching mend things that the next writer should meet.
        with self._site.open(self._copy(home, "seen")) as engine:
            yield from checks.between(checks.facts(engine), before, after)
            reply = self._site.call(engine, "search", query="markold0", limit=1)
            if "session old0" in before and not reply["sessions"]:
                yield "an earlier session is not found"

    def _recovery_faults(self, home: Path, done: int) -> Iterator[str]:
        with self._site.open(home) as engine:
            for step in self._job.steps[done:]:
                step.run(engine)
            engine.sync()
            for name, found in checks.ending(self._site, engine, self._job.queries).items():
                if found != self.ending[name]:
                    yield f"{name} differs from that of an unharmed home"
            yield from checks.litter(engine)
            yield from checks.traces(home, self._erased(len(self._job.steps)))

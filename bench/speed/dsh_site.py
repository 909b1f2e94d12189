"""A temporary DeepSeek Harness home with Memo set up, made-up sessions, and a probe in the host."""

import itertools
import json
import os
import random
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

from bench.dsh_host import EPOCH, Dsh, Writer, gone, until
from memo_plugin import Memo
from memo_plugin.hosts.dsh.install import NAME

EVENTS_PER_TURN = 6
PROBE = Path(__file__).with_name("dsh_probe.mjs").resolve()

_SYLLABLES = [first + second for first in "bdfgklmnprstvz" for second in "aeiou"]
_WORDS = ["".join(parts) for parts in itertools.product(_SYLLABLES, repeat=3)][::11]
#: Zipf's law, so that postings are as uneven as those of real text.
_WEIGHTS = list(itertools.accumulate(1 / rank for rank in range(1, len(_WORDS) + 1)))
_HOSTS_VARIABLES = ("XDG_", "DSH_", "CLAUDE_", "CODEX_", "CLINE_", "MEMO_")


def marker(session: str) -> str:
    """A word that only this session's last turn holds."""
    return f"mark{session}"


class Site:
    def __init__(self, root: Path) -> None:
        self.root, self.folder, self.project = root, root / "dsh", root / "project"
        self._trace, self._readings = root / "trace", root / "readings"
        self._random = random.Random(0)
        self._names = itertools.count()
        self.project.mkdir()

    def name(self, prefix: str) -> str:
        return f"{prefix}{next(self._names)}"

    def new_home(self) -> Path:
        return self.root / self.name("memo")

    def prose(self, words: int) -> str:
        return " ".join(self._random.choices(_WORDS, cum_weights=_WEIGHTS, k=words))

    def write(self, session: str, events: int, words: int) -> Writer:
        """A log with a frame for each turn, and about this many words in each."""
        writer = Writer(self.folder, session, self.project, time=EPOCH + next(self._names) * 1000)
        for _ in range(events // EVENTS_PER_TURN - 1):
            writer.turn(self.prose(words // 4), self.prose(words - words // 4))
        return writer.turn(marker(session), self.prose(words))

    @contextmanager
    def host(self, home: Path | None) -> Iterator[Dsh]:
        """A host whose Memo uses this home, or one without Memo."""
        self._trace.write_text("")
        self._readings.write_text("")
        config = {"python": sys.executable, "home": str(home)}
        memo = {"id": NAME, "config": config} if home else {"id": NAME, "disabled": True}
        probe = {"id": "probe", "name": str(PROBE), "config": {"file": str(self._readings)}}
        env = {"MEMO_DSH_TRACE": str(self._trace)}
        with Dsh(self.folder, self.project, patches=[memo, {"insert": [probe]}], env=env) as host:
            yield host
            children = host.children()
        # Memo ends a moment after its host, and must not slow the next one.
        until(lambda: all(map(gone, children)))

    def events_read(self) -> Counter[str]:
        """Of each session that Memo has read, by any route, since the host started."""
        counts: Counter[str] = Counter()
        for _, session, count in map(str.split, self._trace.read_text().splitlines()):
            counts[session] += int(count)
        return counts

    def readings(self, kind: str, since: float = 0) -> list[float]:
        """The probe's milliseconds, for what ended after this time."""
        rows = map(json.loads, self._readings.read_text().splitlines())
        return [row["ms"] for row in rows if row["kind"] == kind and row["at"] >= since * 1000]

    def finds(self, memo: Memo, word: str, session: str) -> bool:
        reply = memo.call("memo_search", {"query": word}, cwd=self.project)
        hits = [hit["sessionId"] for hit in reply["sessions"]]
        return "indexing" not in reply and session in hits

    def await_word(self, memo: Memo, word: str, session: str, poll: float = 0.2) -> None:
        """Watch from outside the host, since a search through it would hurry the sync."""
        deadline = time.monotonic() + 600
        while not self.finds(memo, word, session):
            if time.monotonic() > deadline:
                raise SystemExit(f"The session {session} never became searchable.")
            time.sleep(poll)


@contextmanager
def site() -> Iterator[Site]:
    """Nothing in it sees the user's own homes, Memo's or any host's."""
    with TemporaryDirectory() as folder:
        made = Site(Path(folder).resolve())
        env = {k: v for k, v in os.environ.items() if not k.startswith(_HOSTS_VARIABLES)}
        env |= dict.fromkeys(("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"), folder)
        env |= {"DSH_HOME": str(made.folder), "MEMO_HOME": str(made.new_home())}
        with patch.dict(os.environ, env, clear=True):
            # Before any log exists, because setup reads those it finds.
            line = [sys.executable, "-m", "memo_plugin", "setup", "dsh", "--yes"]
            subprocess.run(line, check=True, capture_output=True)
            with made.host(None) as host:
                host.turn("warm", "Hello.")  # the host's very first start also builds its profile
            yield made

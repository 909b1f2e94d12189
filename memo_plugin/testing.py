"""The conformance suite for sources. It needs pytest, and ``docs/plugins.md`` shows its use."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import pytest

from memo_plugin import doctor, files
from memo_plugin.app import Engine, Memo
from memo_plugin.hosts.readers.fields import RECALL_TAG
from memo_plugin.model import Json
from memo_plugin.plugins import Plugins
from memo_plugin.privacy import erasure
from memo_plugin.store import withheld
from memo_plugin.store.home import Home

__all__ = ["Script", "SourceSuite", "Turn"]

_MINUTE = 60_000
_WORDS = ("walnut", "pelican", "cobalt", "tundra")
_INJECTED = "Injected marmalade"


@dataclass
class Turn:
    """A person's prompt and the reply to it, which comes a second later."""

    prompt: str
    reply: str
    #: Epoch milliseconds.
    time: int


@dataclass
class Script:
    """What one session should hold."""

    id: str
    cwd: Path
    turns: list[Turn] = field(default_factory=list)
    #: Text to put wherever the host keeps what nobody said: its system prompt, attached files,
    #: reasoning, the output of tools. Empty for none.
    injected: str = ""


class SourceSuite:
    """Subclass it under a name that pytest collects, set ``source``, and write the two methods."""

    #: The name of an installed source.
    source: str
    #: False for a host that only ever appends, so that it cannot change an earlier reply.
    rewrites = True

    def write(self, script: Script) -> None:
        """Make the host's files under ``Path.home()`` hold this session, as the host would.

        It is called again when the script changes, and must keep the ids that it gave.
        """
        raise NotImplementedError

    def write_newer(self, script: Script) -> None:
        """Write the session in a format that the reader does not know, where it will be listed."""
        raise NotImplementedError

    @pytest.fixture(autouse=True)
    def _empty_home(self, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[None]:
        with self._opened(tmp_path, monkeypatch):
            yield

    @contextmanager
    def _opened(self, tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> Iterator[None]:
        self._user, self._home = tmp_path.resolve() / "person", tmp_path / "memory"
        self._script = Script(str(uuid.UUID(int=2**100 + 7, version=4)), self._user / "shop")
        self._script.cwd.mkdir(parents=True)
        moving = {source.variable for source in Plugins().sources.values()}
        for name in [name for name in os.environ if name in moving or name.startswith("XDG_")]:
            monkeypatch.delenv(name)
        for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"):
            monkeypatch.setenv(name, str(self._user))
        monkeypatch.chdir(self._script.cwd)
        self._clock = files.now() // _MINUTE * _MINUTE - 60 * _MINUTE
        with Memo(self._home) as self._memo:
            yield

    def _files(self) -> dict[Path, bytes]:
        return {path: path.read_bytes() for path in self._user.rglob("*") if path.is_file()}

    def _save(self) -> dict[Path, bytes]:
        """Write the script, and date what changed by the clock. Returns those files' old bytes."""
        before = self._files()
        self.write(self._script)
        changed = [path for path, data in self._files().items() if before.get(path) != data]
        self._clock += 2000
        for path in {*changed, *(path.parent for path in changed if path not in before)}:
            os.utime(path, ns=(self._clock * 10**6,) * 2)
        return {path: before.get(path, b"") for path in changed}

    def _add_turn(self) -> dict[Path, bytes]:
        word = _WORDS[len(self._script.turns)]
        self._clock += _MINUTE
        self._script.turns.append(Turn(f"Is the {word} ready?", f"The {word} is 好.", self._clock))
        return self._save()

    def _sessions(self) -> list[Json]:
        self._memo.sync()
        hits: list[Json] = self._memo.call("memo_search", {})["sessions"]
        assert len(hits) <= 1, "one session was stored as several"
        return hits

    def _stored(self) -> list[str]:
        names = [hit["sessionId"] for hit in self._sessions()]
        pages = (self._memo.call("memo_read", {"sessionId": one, "after": 50}) for one in names)
        return [message["text"] for page in pages for message in page["messages"]]

    def _scripted(self) -> list[str]:
        return [text for turn in self._script.turns for text in (turn.prompt, turn.reply)]

    def _complaints(self) -> list[str]:
        subject = f"{self.source} logs"
        with Engine(self._home) as engine:
            found = doctor.findings(engine.context())
        return [one.text for one in found if one.level != "ok" and one.subject == subject]

    def test_a_log_read_twice_is_stored_once_and_left_alone(self) -> None:
        self._add_turn()
        written = self._files()
        assert self._stored() == self._scripted()
        assert self._sessions()[0]["host"] == self.source
        assert self._memo.sync() == {"sessions": 0, "messages": 0, "warnings": []}
        assert self._files() == written, "the host's files were changed"
        for path in written:
            os.utime(path)
        assert self._stored() == self._scripted()
        assert self._complaints() == []

    def test_a_grown_log_adds_only_what_is_new(self) -> None:
        for _ in range(3):
            self._add_turn()
            assert self._memo.sync()["messages"] == 2
        assert self._stored() == self._scripted()

    def test_a_rewritten_log_doubles_nothing(self) -> None:
        self._add_turn()
        self._add_turn()
        self._memo.sync()
        if self.rewrites:
            self._script.turns[-1].reply += " It took a while."
        for path, data in self._files().items():
            path.unlink()
            path.write_bytes(data)
        self._save()
        assert self._stored() == self._scripted()

    @pytest.mark.parametrize("share", [0.0, 0.3, 0.6, 0.95])
    def test_a_log_torn_in_the_middle_of_a_write_loses_nothing(self, share: float) -> None:
        self._add_turn()
        first = self._stored()
        old, whole = self._add_turn(), self._files()
        for path, data in old.items():
            kept = len(data) if whole[path].startswith(data) else 0
            path.write_bytes(whole[path][: kept + int(share * (len(whole[path]) - kept))])
        assert self._stored()[:2] == first
        for path in old:
            path.write_bytes(whole[path])
        assert self._stored() == self._scripted()
        assert self._complaints() == []

    def test_injected_text_is_not_stored(self) -> None:
        self._script.injected = _INJECTED
        self._add_turn()
        assert any(_INJECTED.encode() in data for data in self._files().values()) or self._packed()
        expected = self._scripted()
        self._script.turns[0].prompt += f"\n<{RECALL_TAG}>\n{_INJECTED}\n</{RECALL_TAG}>"
        self._save()
        assert self._stored() == expected
        assert "marmalade" not in self._sessions()[0]["title"]

    def _packed(self) -> bool:
        """Text cannot be looked for in a log that is compressed with zstd."""
        return any(b"\x28\xb5\x2f\xfd" in data for data in self._files().values())

    def test_a_turn_during_a_pause_never_comes_back(self) -> None:
        self._add_turn()
        first, start = self._stored(), self._clock + _MINUTE // 2
        self._add_turn()
        with withheld.changing(Home(self._home)) as record:
            record.pauses.append((start, self._clock + _MINUTE // 2))
        for _ in range(2):
            stored = self._stored()
            assert stored[:2] == first and _WORDS[1] not in str(stored)
            self._add_turn()

    def test_an_erased_session_does_not_return_when_its_log_grows(self) -> None:
        self._add_turn()
        (hit,) = self._sessions()
        with Engine(self._home) as engine:
            context = engine.context()
            erasure.erase(context, erasure.select_one(context, hit["sessionId"]))
        self._clock = files.now()
        self._add_turn()
        assert _WORDS[0] not in str(self._stored())

    def test_the_doctor_names_a_log_of_a_newer_format(self) -> None:
        self._script.turns.append(Turn("Is the walnut ready?", "It is.", self._clock))
        self.write_newer(self._script)
        self._memo.sync()
        assert self._complaints(), "the log was passed over in silence"

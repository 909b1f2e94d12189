"""What each session has been told, so that nothing is said twice."""

import time
from pathlib import Path

from memo_plugin import files
from memo_plugin.store.withheld import fingerprint

_KEPT_SECONDS = 30 * 86_400


class Told:
    """Hashes of what one session has been told, or one of its subagents."""

    def __init__(
        self, home: Path, host: str, session: str | None, agent: str | None = None
    ) -> None:
        listener = f"{session} {agent}" if agent else str(session)
        self._path = home / "told" / fingerprint(host, listener)
        self._keeps = session is not None
        self._known = set(self._path.read_text().split()) if self._path.exists() else set()

    def __contains__(self, subject: object) -> bool:
        return fingerprint(str(subject)) in self._known

    def add(self, subjects: list[str]) -> None:
        if not subjects or not self._keeps:
            return
        self._path.parent.mkdir(mode=0o700, exist_ok=True)
        if not self._known:  # once in each session, the records of old ones are cleared away
            for other in self._path.parent.iterdir():
                if other.stat().st_mtime < time.time() - _KEPT_SECONDS:
                    other.unlink()
        with open(self._path, "a", opener=files.private) as file:
            file.write("".join(f"{fingerprint(subject)}\n" for subject in subjects))

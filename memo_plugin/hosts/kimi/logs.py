"""Finds the logs of Kimi Code and Kimi CLI, under ``sessions/<project>/<session>/``."""

import os
from collections.abc import Iterator
from pathlib import Path

from memo_plugin.hosts.kimi.names import CLI, agent_session
from memo_plugin.hosts.readers import folders
from memo_plugin.model import Detector, Json, Log, Source, Tail, Transcript


def _sessions(root: Path) -> Iterator[tuple[Path, str]]:
    """Each session's folder, and a token of the file that has its title."""
    os.stat(root / "sessions")
    for project in folders.entries(root / "sessions"):
        for session in map(Path, folders.entries(project.path)):
            state = folders.log_of(session / "state.json", "")
            yield session, f" {state.token}" if state else ""


def _log(folder: Path, session: str, extra: str) -> Iterator[Log]:
    if log := folders.log_of(folder / "wire.jsonl", session, extra):
        log.session = session
        yield log


def _logs(root: Path) -> Iterator[Log]:
    for session, extra in _sessions(root):
        for agent in folders.entries(session / "agents"):
            yield from _log(Path(agent), agent_session(session.name, agent.name), extra)


def _cli_logs(root: Path) -> Iterator[Log]:
    for session, extra in _sessions(root):
        yield from _log(session, session.name, extra)


def _read(log: Log, cursor: Json) -> Iterator[Transcript]:
    from memo_plugin.hosts.kimi.reader import read

    return read(log, cursor)


def _cli_read(log: Log, cursor: Json) -> Iterator[Transcript]:
    from memo_plugin.hosts.kimi.cli_reader import read

    return read(log, cursor)


def _tail(log: Log, now: int) -> Tail:
    from memo_plugin.hosts.kimi.caller import tail

    return tail(log, now)


SOURCE = Source(
    name="kimi",
    logs=_logs,
    read=_read,
    folder="~/.kimi-code",
    variable="KIMI_CODE_HOME",
    resume=("kimi", "--session", "{id}"),
    detector=Detector(tail=_tail),
)
CLI_SOURCE = Source(
    name=CLI,
    logs=_cli_logs,
    read=_cli_read,
    folder="~/.kimi",
    variable="KIMI_SHARE_DIR",
    resume=("kimi", "--session", "{id}"),
    detector=Detector(tail=_tail),
)

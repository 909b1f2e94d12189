"""How a person takes up a session again in its host."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass

from memo_plugin.errors import Unavailable
from memo_plugin.model import Source
from memo_plugin.store import logs
from memo_plugin.store.archive import Reader
from memo_plugin.store.home import current_folder, default_folder
from memo_plugin.store.records import Session
from memo_plugin.text import controls


@dataclass(frozen=True)
class Resumption:
    """A command, with the folder and the variables that it needs."""

    words: list[str]
    folder: str | None
    #: ``None`` unsets a variable.
    variables: dict[str, str | None]

    @property
    def line(self) -> str:
        """For a POSIX shell."""
        command = shlex.join(self.words)
        for name, value in self.variables.items():
            setting = f"env -u {name}" if value is None else f"{name}={shlex.quote(value)}"
            command = f"{setting} {command}"
        return f"cd {shlex.quote(self.folder)} && {command}" if self.folder else command


def resumption(reader: Reader, sources: Mapping[str, Source], session: Session) -> Resumption:
    """Raises ``Unavailable``, with the reason, if the host cannot resume it from here."""
    if session.member:
        raise _refusal(session, f"it is {session.member}'s, and its log is on their machine")
    if not (source := sources.get(session.source)) or not source.resume:
        raise _refusal(session, f"Memo knows no command by which {session.source} does that")
    session = _outermost(reader, session)
    folders = [log.folder for log in logs.holding(reader, session.number) if not log.gone]
    if not folders:
        raise _refusal(session, f"{session.source} has no log of it on this machine")
    key = logs.host_id(source, session.parent or session.key)
    variables: dict[str, str | None] = {}
    if source.variable and str(default_folder(source)) not in folders:
        variables[source.variable] = folders[0]
    elif source.variable and str(current_folder(source)) not in folders:
        variables[source.variable] = None
    found = Resumption(
        [word.replace("{id}", key) for word in source.resume], session.cwd, variables
    )
    # The host would read such an id as an option, and a pasted line break would run half a command.
    if key.startswith("-") or controls.harmless(found.line) != found.line or "\n" in found.line:
        raise _refusal(session, "its id or folder is not safe in a command")
    return found


def _outermost(reader: Reader, session: Session) -> Session:
    """Only a subagent's parent can be resumed."""
    seen = set()
    while session.parent and session.key not in seen:
        seen.add(session.key)
        if not (parent := reader.keyed(session.source, session.parent)):
            break
        session = parent
    return session


def _refusal(session: Session, reason: str) -> Unavailable:
    return Unavailable(f"This session cannot be reopened: {reason}.", culprit=session.id)

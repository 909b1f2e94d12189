"""The shell command by which a person takes up a session again in its host."""

import shlex
from collections.abc import Mapping

from memo_plugin.model import Source
from memo_plugin.store import logs
from memo_plugin.store.home import current_folder, default_folder
from memo_plugin.store.reader import Reader


def resume_command(reader: Reader, sources: Mapping[str, Source], name: str) -> str | None:
    """``None`` if the host cannot resume it from here."""
    session, seen = reader.named(name), set()
    if not session or session.member:
        return None
    if not (source := sources.get(session.source)) or not source.resume:
        return None
    # Only a subagent's parent can be resumed.
    while session.parent and session.key not in seen:
        seen.add(session.key)
        if not (parent := reader.keyed(session.source, session.parent)):
            break
        session = parent
    folders = [log.folder for log in logs.holding(reader, session.number) if not log.gone]
    if not folders:
        return None  # the host no longer has it
    key = session.parent or session.key
    command = shlex.join(word.replace("{id}", key) for word in source.resume)
    if source.variable and str(default_folder(source)) not in folders:
        command = f"{source.variable}={shlex.quote(folders[0])} {command}"
    elif source.variable and str(current_folder(source)) not in folders:
        command = f"env -u {source.variable} {command}"
    command = f"cd {shlex.quote(session.cwd)} && {command}" if session.cwd else command
    return None if "\n" in command else command

"""What a Kimi Code session's ``state.json`` says of it: its folder, title and ancestors."""

from pathlib import Path
from typing import NamedTuple

from memo_plugin.errors import MemoError
from memo_plugin.hosts.kimi.names import CLI, MAIN, agent_session
from memo_plugin.hosts.readers.conversation import Conversation
from memo_plugin.hosts.readers.fields import epoch, moment, string
from memo_plugin.hosts.readers.jsonl import load_json
from memo_plugin.model import Json, Origin


class Copies(NamedTuple):
    """Which rows of a log came from elsewhere."""

    #: The rows before this time were copied by forking, with their times.
    forked: int = 0
    #: Those before this time were imported from Kimi CLI, which loses their times.
    imported: int = 0
    #: The agent began with its parent's messages, dated by its own start.
    seeded: bool = False


def load(folder: Path) -> Json:
    state = load_json(folder / "state.json")
    return state if isinstance(state, dict) else {}


def describe(talk: Conversation, folder: Path, agent: str) -> Copies:
    state = load(folder)
    talk.cwd = string(state.get("cwd") or state.get("workDir"))
    talk.created = epoch(state.get("createdAt")) or moment(state.get("createdAt"))
    if agent != MAIN:
        talk.parent = folder.name
    elif state.get("isCustomTitle") or state.get("titleKind") in ("custom", "generated"):
        talk.title = string(state.get("title"))  # any other is the start of the first prompt
    ancestors = _ancestors(folder, state)
    talk.origins = [Origin(session=agent_session(name, agent)) for name in ancestors]
    copies = Copies(forked=(talk.created or 0) if ancestors else 0)
    match state.get("custom"):
        case {"kimi_cli_session_id": str(original), "imported_at": imported}:
            talk.origins.append(Origin(session=original, source=CLI))
            copies = copies._replace(imported=moment(imported) or 0)
    agents = state.get("agents")
    match agents.get(agent) if isinstance(agents, dict) else None:
        case {"forkedFrom": str(other)}:
            talk.origins.append(Origin(session=agent_session(folder.name, other)))
            copies = copies._replace(seeded=True)
    return copies


def _ancestors(folder: Path, state: Json) -> list[str]:
    """All of them, since a fork of a fork also repeats what only the first session stores."""
    found: list[str] = []
    while (name := string(state.get("forkedFrom"))) and name not in found:
        found.append(name)
        try:
            state = load(folder.parent / name)
        except (OSError, MemoError):
            break
    return found

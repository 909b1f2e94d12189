"""Cline, whose logs are ``sessions/<id>/*.messages.json``, and the editor's older ``tasks/``."""

import json
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from memo_plugin.errors import Refused
from memo_plugin.hosts.cline import sessions, tasks
from memo_plugin.hosts.config.client import SERVER_NAME, Client, add_server, server_entry
from memo_plugin.hosts.config.draft import Draft, may_hold_memo, read
from memo_plugin.hosts.config.hooks import POWERSHELL, hook_line
from memo_plugin.hosts.config.splice import Config
from memo_plugin.hosts.readers.folders import chosen, entries, log_of
from memo_plugin.model import Detector, Dialect, Edit, Json, Log, Plan, Setup, Source, Transcript

_EXTENSION = "saoudrizwan.claude-dev"
_MESSAGES = ".messages.json"

_FILE = "cline_mcp_settings.json"
#: Without a timeout, the command line gives a server three seconds to start.
_SECONDS = 60
#: Cline discards what a start hook prints, so there is no brief.
_HOOKS = {"edit": "PreToolUse", "failed": "PostToolUse"}


def _own_folder() -> Path:
    return chosen("CLINE_DIR") or Path.home() / ".cline"


def _data_folder() -> Path:
    return chosen("CLINE_DATA_DIR") or _own_folder() / "data"


def _folders() -> list[Path]:
    found = [_data_folder(), *filter(os.path.isdir, tasks.storages(_EXTENSION))]
    if moved := chosen("CLINE_SESSION_DATA_DIR"):
        found.append(moved.parent if moved.name == "sessions" else moved)
    return found


def _logs(folder: Path) -> list[Log]:
    names = os.listdir(folder)
    moved = chosen("CLINE_SESSION_DATA_DIR")
    if "sessions" not in names and moved and moved.resolve() == folder:
        return list(_sessions(folder))
    return [*_sessions(folder / "sessions"), *tasks.logs(folder)]


def _sessions(folder: Path) -> Iterator[Log]:
    """A session's folder also holds the messages of its subagents."""
    for session in entries(folder):
        found = {entry.name: entry for entry in entries(session.path)}
        # A new title or summary changes only these.
        beside = (found.get(session.name + end) for end in (".json", ".compaction.json"))
        extra = "".join(f" {log.token}" for one in beside if one and (log := log_of(one, "")))
        for name, entry in found.items():
            key, leads = f"sessions/{session.name}/{name}", name == session.name + _MESSAGES
            if name.endswith(_MESSAGES) and (log := log_of(entry, key, extra if leads else "")):
                log.session = session.name if leads else None
                yield log


def _read(log: Log, cursor: Json) -> Iterator[Transcript]:
    if log.key.startswith("tasks/"):
        yield from tasks.read(log, cursor)
    elif log.path is not None:
        yield sessions.transcript(log, log.path, cursor)


def _hook_event(job: str, sent: Json) -> Json:
    """Cline's hooks run around every tool."""
    told = {
        "session_id": (sent.get("sessionContext") or {}).get("rootSessionId") or sent.get("taskId"),
        "cwd": next(iter(sent.get("workspaceRoots") or ()), None),
    }
    if sent.get("parent_agent_id"):
        told["agent_id"] = sent.get("agent_id")
    match sent.get("tool_call") or sent.get("tool_result"):
        case {"name": "editor", "input": {"path": path} as given} if job == "edit":
            # An insertion replaces nothing, whereas a missing old text means the whole file.
            old = given.get("old_text") or ("" if given.get("insert_line") else None)
            edit = {"file_path": path, "old_string": old, "new_string": given.get("new_text")}
            return told | {"tool_input": edit}
        case {"name": "apply_patch", "input": given} if job == "edit":
            return told | {"tool_input": {"patch": sessions.patch(given)}}
        case {"name": "run_commands", "input": given, "output": output}:
            for command, one in zip(
                sessions.commands(given), sessions.outcomes(output), strict=False
            ):
                if one.exit:
                    failed = {"tool_input": {"command": command}, "error": one.output}
                    return told | failed | {"tool_name": "Bash"}
    return told


def _hook_answer(job: str, sent: Json, text: str) -> str:
    return json.dumps({"contextModification": text})


def _extensions() -> list[Path]:
    return [*filter(Path.is_dir, tasks.storages(_EXTENSION))]


def _own_file() -> Path:
    return chosen("CLINE_MCP_SETTINGS_PATH") or _data_folder() / "settings" / _FILE


def _files() -> list[Path]:
    """The file of the command line, and then those of the extension."""
    files = [folder / "settings" / _FILE for folder in _extensions()]
    named = any(map(chosen, ("CLINE_MCP_SETTINGS_PATH", "CLINE_DATA_DIR", "CLINE_DIR")))
    if named or _own_folder().is_dir() or not files:
        files.insert(0, _own_file())
    # One may be a link to another, and a file is edited once.
    return list({os.path.realpath(file): file for file in files}.values())


def _for_cmd(word: str) -> str:
    """On Windows the command line joins the words with spaces, and gives the line to cmd."""
    if re.fullmatch(r"[\w.:\\/-]+", word):
        return word
    # Quotes do not stop cmd from expanding %NAME%, and a backslash before one would escape it.
    parts = (part + "\\" * (len(part) - len(part.rstrip("\\"))) for part in word.split("%"))
    return "^%".join(f'"{part}"' for part in parts)


def _entry(setup: Setup, path: Path) -> Json:
    entry, platform = server_entry(setup, "cline"), str(sys.platform)
    if platform == "win32" and path == _own_file():
        return {"command": _for_cmd(entry["command"]), "args": [*map(_for_cmd, entry["args"])]}
    return entry


def _add_server(config: Config, section: str, entry: Json) -> None:
    keys = section, SERVER_NAME
    # Cline moves the command under "transport" when it rewrites the file.
    nested = isinstance(config.get((*keys, "transport")), dict)
    add_server(config, section, dict, {} if nested else entry, {})
    if nested:
        config.update((*keys, "transport"), entry)
    if config.get((*keys, "timeout")) is None:
        config.put((*keys, "timeout"), _SECONDS)


def _scripts(setup: Setup) -> dict[Path, str]:
    """A hook is a script named for its event. Cline runs all that differ only in their suffix."""
    platform, scripts = str(sys.platform), {}
    for job, event in _HOOKS.items():
        command = hook_line(setup, job, "cline", POWERSHELL)
        if platform == "win32":
            # Without a byte order mark, Windows PowerShell reads it in the local code page.
            scripts[_own_folder() / "hooks" / f"{event}.ps1"] = f"\ufeff{command}\n"
        else:
            scripts[_own_folder() / "hooks" / f"{event}.bash"] = f"#!/bin/sh\n{command}\n"
    return scripts


def _is_memos(path: Path) -> bool:
    """A person's own script may call Memo among other things, and is then longer."""
    return may_hold_memo(path) and len((read(path) or "").splitlines()) <= 2


def _write_hooks(setup: Setup) -> list[Edit]:
    edits = []
    for path, text in _scripts(setup).items():
        if setup.hooks and path.exists() and not _is_memos(path):
            raise Refused(
                f"{path} is a hook that `memo setup` did not write, and was left alone.",
                culprit=path,
                hint="Give it another of the suffixes that Cline runs, and try again.",
            )
        if (setup.hooks or _is_memos(path)) and read(path) != text:
            edits.append(Edit(path=path, text=text, purpose="register Memo's hooks"))
    return edits


def _remove_hooks(setup: Setup) -> list[Edit]:
    paths = filter(_is_memos, _scripts(setup))
    return [Edit(path=path, text=None, purpose="remove Memo's hooks") for path in paths]


class _Cline(Client, kw_only=True):
    def install(self, setup: Setup) -> Plan:
        draft = Draft(setup.home, self.name)
        for path in self.files():
            with draft.editing(path, self.format, "register Memo's MCP server") as config:
                _add_server(config, self.section, _entry(setup, path))
        hooks = _remove_hooks(setup) if setup.hooks is False else _write_hooks(setup)
        edits = [*hooks, *draft.edits()]
        return Plan(edits=edits, advice=["After the change, restart Cline."] if edits else [])

    def uninstall(self, setup: Setup) -> Plan:
        return Plan(edits=[*_remove_hooks(setup), *super().uninstall(setup).edits])


SOURCE = Source(
    name="cline",
    folder="~/.cline/data",
    variable="CLINE_DATA_DIR",
    more_folders=_folders,
    logs=_logs,
    read=_read,
    version=2,
    resume=("cline", "--id", "{id}"),
    detector=Detector(tail=sessions.tail),
)


HOST = _Cline(
    name="cline",
    title="Cline",
    signs=lambda: [_own_folder(), _data_folder(), *_extensions()],
    program="cline",
    files=_files,
    dialect=Dialect(event=_hook_event, answer=_hook_answer),
).host("cline-core")

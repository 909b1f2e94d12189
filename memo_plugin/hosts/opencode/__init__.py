"""OpenCode. Its source and installer are made from a name, since Kilo differs in no other way."""

import json
import os
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from memo_plugin.hosts.config.client import Client
from memo_plugin.hosts.config.draft import may_hold_memo
from memo_plugin.hosts.config.hooks import HOOK_SECONDS, ScriptHooks, hook_words
from memo_plugin.hosts.readers.folders import xdg_config
from memo_plugin.model import Detector, Json, Log, Setup, Source, Tail, Transcript


def source(name: str) -> Source:
    """The host's folders, database, program and variables are all called after ``name``."""
    return Source(
        name=name,
        logs=partial(_logs, name),
        read=_read,
        folder=f"~/.local/share/{name}",
        more_folders=partial(_elsewhere, name),
        resume=(name, "--session", "{id}"),
        detector=Detector(tail=_tail),
    )


def _elsewhere(name: str) -> list[Path]:
    """The folder in use, and a database that a variable names, which stands for a folder."""
    folder = Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share", name)
    chosen = os.environ.get(f"{name.upper()}_DB")
    if not chosen or chosen == ":memory:":
        return [folder]
    path = folder / chosen
    listed = path.parent.expanduser() == folder.expanduser() and _is_database(name, path.name)
    return [folder] if listed else [folder, path]


def _is_database(host: str, file: str) -> bool:
    """Each channel of preview builds has a database of its own, in Kilo under either name."""
    preview = file.startswith((f"{host}-", "opencode-")) and file.endswith(".db")
    return preview or file == f"{host}.db"


def _logs(name: str, folder: Path) -> list[Log]:
    try:
        paths = [folder / file for file in sorted(os.listdir(folder)) if _is_database(name, file)]
    except NotADirectoryError:
        paths = [folder]

    from memo_plugin.hosts.opencode import stores  # most runs find no folder

    if not paths:
        # The move to a database leaves these files behind, with sessions that were since deleted.
        return stores.file_logs(folder / "storage")
    found = [log for path in paths for log in stores.database_logs(path)]
    return list({log.key: log for log in sorted(found, key=lambda log: log.modified)}.values())


def _read(log: Log, cursor: Json) -> Iterator[Transcript]:
    from memo_plugin.hosts.opencode import reader, stores

    yield reader.transcript(stores.load_session(log), log, cursor)


def _tail(log: Log, now: int) -> Tail:
    from memo_plugin.hosts.opencode import reader, stores

    return reader.tail(stores.load_session(log, last=stores.LIVE_MESSAGES))


def _plugin(setup: Setup, host: str) -> str:
    jobs = {job: hook_words(setup, job, host) for job in ("start", "edit", "failed")}
    values = json.dumps({"commands": jobs, "timeout": HOOK_SECONDS * 1000})
    return Path(__file__).with_name("plugin.js").read_text("utf-8").replace("__SETUP__", values)


def client(name: str, title: str) -> Client:
    def folder() -> Path:
        # The host uses this folder on macOS and Windows too, and reads it besides any other.
        return xdg_config() / name

    def files() -> list[Path]:
        """The host merges both files, so Memo stays in the one that has it."""
        both = [folder() / f"{name}.jsonc", folder() / f"{name}.json"]
        return list(filter(may_hold_memo, both)) or [next(filter(Path.exists, both), both[1])]

    return Client(
        name=name,
        title=title,
        signs=lambda: [folder()],
        program=name,
        files=files,
        section="mcp",
        fresh={"type": "local"},
        spelling=lambda entry: {"command": [entry["command"], *entry["args"]]},
        hooks=ScriptHooks(file=lambda: folder() / "plugins" / "memo.js", text=_plugin),
    )


SOURCE = source("opencode")


HOST = client("opencode", "OpenCode").host()

"""The hook that runs before an edit."""

import threading
from datetime import datetime
from pathlib import Path
from typing import Any

from memo_plugin.app import Engine
from memo_plugin.formats.edit_calls import changes
from memo_plugin.model import Caller
from memo_plugin.recall import edit_warning


def warning(home: str, host: str, session: str | None, cwd: str, arguments: Any) -> str:
    threading.excepthook = lambda failure: None  # a traceback may quote the user
    caller = Caller(cwd=cwd, now=datetime.now().astimezone(), session=session, host=host)
    edits = list(changes(arguments))
    return edit_warning.warning(Path(home), caller, edits, lambda: Engine(home).context(caller))

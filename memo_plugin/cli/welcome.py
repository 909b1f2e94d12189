"""How setup ends: with something from the person's own history, and what to try next."""

import shlex
from collections.abc import Iterator

from memo_plugin.cli import calls, rendering
from memo_plugin.cli.terminal import line, paint
from memo_plugin.context import Context
from memo_plugin.model import Json
from memo_plugin.search import samples
from memo_plugin.sessions.hits import SessionHit
from memo_plugin.tools.replies import as_json

_NEXT = {
    "memo": "search as you type, and reopen a session",
    "memo why FILE:LINE": "find the session that wrote a line, and its reason",
    "memo report": "sum up the last day of work",
}
_WITHOUT_HISTORY = {"memo demo": "see what Memo finds in a made-up history"}


def rows(context: Context) -> Iterator[str]:
    """Of this project if it has sessions, and otherwise of all."""
    is_here = context.sessions.exist("project")
    scope = context.sessions.scope("project" if is_here else "all")
    if last := samples.last_session(context, scope):
        yield from ("", paint(f"Where the work stopped{' here' * is_here}", "bold"))
        yield from rendering.session_hit(_shown(context, last), "")
    if mended := samples.mended_error(context, scope):
        error, hit = mended
        words = [
            "memo",
            "search",
            *["--all"] * (not is_here),
            *["--"] * error.startswith("-"),
            error,
        ]
        yield from ("", paint("Paste an error, and see how it was mended", "bold"))
        yield f"$ {line(shlex.join(words))}"
        yield from rendering.work({"fix": as_json(hit.fix)}, "")
    offers = _NEXT if context.sessions.exist("all") else _WITHOUT_HISTORY
    yield from ("", paint("Try next", "bold"))
    yield from (f"  {paint(f'{command:<20}', 'name')}{does}" for command, does in offers.items())


def _shown(context: Context, hit: SessionHit) -> Json:
    shown: Json = as_json(hit)
    calls.shorten_ids(context, shown)
    return shown | {"snippet": ""}

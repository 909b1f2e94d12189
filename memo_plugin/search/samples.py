"""Searches that show a newcomer what their own history holds. Each comes with what it found."""

from itertools import islice

from memo_plugin.actions import recurring
from memo_plugin.context import Context
from memo_plugin.search import sessions
from memo_plugin.search.question import Question
from memo_plugin.sessions.hits import SessionHit
from memo_plugin.sessions.scope import Scope
from memo_plugin.text import failures, fingerprints

_SESSIONS, _TRIES, _TYPED_CHARS = 60, 40, 90


def last_session(context: Context, scope: Scope) -> SessionHit | None:
    found = sessions.search(context, Question("", scope, _TRIES, typing=True)).hits
    return next((hit for hit in found if hit.outcome and not (hit.subagent or hit.member)), None)


def mended_error(context: Context, scope: Scope) -> tuple[str, SessionHit] | None:
    """A recent error that is short enough to type, and the hit that has its fix."""
    with context.history.archive.reading() as reader:
        latest = [one.number for one in reader.latest(scope.own_sessions(reader), _SESSIONS)]
        lines = dict.fromkeys(recurring.latest_errors(reader, latest))
    for line in islice(filter(_is_particular, lines), _TRIES):
        for hit in sessions.search(context, Question(line, scope, 1, typing=True)).hits:
            if hit.matched == "error" and hit.fix and (hit.fix.files or hit.fix.commands):
                return line, hit
    return None


def _is_particular(line: str) -> bool:
    """It names code or a file. "Tests failed" has been mended in many ways."""
    return len(line) <= _TYPED_CHARS and bool(
        fingerprints.code_names(line) or failures.shape(line).files
    )

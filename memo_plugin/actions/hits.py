"""An action as a hit: the message that goes with it, and what else the action tells."""

from memo_plugin.actions import digest, fixes, passages
from memo_plugin.actions.timeline import Timeline
from memo_plugin.actions.verbatim import Match
from memo_plugin.sessions import hits
from memo_plugin.sessions.hits import SessionHit
from memo_plugin.store.actions import Deed, Kind
from memo_plugin.text.matches import excerpt, passage


def of_match(
    timeline: Timeline, match: Match, query: str, chars: int, *, project: bool
) -> SessionHit:
    if match.what == "line":
        hit = of_edit(timeline, match.deed, query, chars, project=project)
    else:
        message = timeline.message_at(match.deed)
        snippet = passage("\n".join(match.lines) or message.text, 0, 0, chars)
        hit = hits.hit(timeline.session, message, "phrase", snippet, project)
    if match.what == "error":
        hit.error = digest.error(match.deed, 2 * chars, match.lines)
        if fix := fixes.find(timeline, match.deed):
            hit.fix = fixes.shown(timeline, fix)
    hit.mode, hit.matched = "phrase", match.what
    return hit


def of_edit(
    timeline: Timeline, edit: Deed, about: str, chars: int, *, project: bool = False
) -> SessionHit:
    """The passage that asked for or explained an edit or commit, whose words are ``about``."""
    path = (timeline.relative(edit.text) or edit.text) if edit.kind == Kind.EDIT else ""
    about = f"{about} {path.rpartition('/')[2].rpartition('.')[0]}"
    best, *others = found = passages.around(timeline, edit.time, about)
    hit = hits.hit(timeline.session, best, "terms", excerpt(best.text, about, chars), project)
    if others:
        in_order = sorted(found, key=lambda one: one.time)
        hit.events = [hits.event(one, excerpt(one.text, about, chars)) for one in in_order]
    hit.edited = path or None
    return hit

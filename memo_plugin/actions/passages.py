"""An action as a hit: the passage that asked for it or explained it, and what else it tells."""

from memo_plugin.actions import digest, fixes
from memo_plugin.actions.timeline import Timeline
from memo_plugin.actions.verbatim import Match
from memo_plugin.model import MessageKind
from memo_plugin.sessions import hits
from memo_plugin.sessions.hits import SessionHit
from memo_plugin.store.action_table import Kind, StoredAction
from memo_plugin.store.records import Stored
from memo_plugin.text import terms
from memo_plugin.text.matches import excerpt, passage
from memo_plugin.text.titles import is_salient


def of_match(
    timeline: Timeline, match: Match, query: str, chars: int, *, project: bool
) -> SessionHit:
    if match.what == "line":
        hit = of_edit(timeline, match.action, query, chars, project=project)
    else:
        message = timeline.message_at(match.action)
        snippet = passage("\n".join(match.lines) or message.text, 0, 0, chars)
        hit = hits.hit(timeline.session, message, "phrase", snippet, project)
    if match.what == "error":
        hit.error = digest.error(match.action, 2 * chars, match.lines)
        if fix := fixes.fix_of(timeline, match.action):
            hit.fix = fixes.shown(timeline, fix)
    hit.mode, hit.matched = "phrase", match.what
    return hit


def of_edit(
    timeline: Timeline, edit: StoredAction, about: str, chars: int, *, project: bool = False
) -> SessionHit:
    """The passage that asked for or explained an edit or commit, whose words are ``about``."""
    path = (timeline.relative(edit.text) or edit.text) if edit.kind == Kind.EDIT else ""
    about = f"{about} {path.rpartition('/')[2].rpartition('.')[0]}"
    best, *others = _around(timeline, edit.time, about)
    hit = hits.hit(timeline.session, best, "terms", excerpt(best.text, about, chars), project)
    hit.events = [hits.event(one, excerpt(one.text, about, chars)) for one in others]
    hit.edited = path or None
    return hit


#: How many messages on each side of the edit are looked at.
_BEFORE, _AFTER = 60, 25
#: A pasted log holds every word, and a longer text is not likelier to be the reason.
_TYPICAL_TERMS = 40
_WEIGHTS = {MessageKind.USER: 1.5, MessageKind.COMMIT: 1.2, MessageKind.ASSISTANT: 1.0}
#: "Now let me update the file:" announces an edit and explains nothing.
_BOOKKEEPING_TERMS, _BOOKKEEPING = 12, 0.3


def _terms(text: str) -> set[str]:
    chunks = terms.chunks(text[:20_000])
    return {term for chunk in chunks for term in terms.chunk_terms(chunk)} - terms.STOPS


def _around(timeline: Timeline, time: int, about: str) -> list[Stored]:
    """The message that says most of ``about`` near some time, and then the request before it."""
    is_request = timeline.session.is_request
    standing = (one for one in timeline.messages if not one.rewound)
    prose = [one for one in standing if one.kind in _WEIGHTS or is_request(one)]
    earlier = [one for one in prose if one.time <= time]
    requests = filter(is_request, reversed(earlier))
    asked = next((one for one in requests if is_salient(one.text[:500])), None)
    near = [*earlier[-_BEFORE:], *prose[len(earlier) :][:_AFTER]]
    if asked and asked not in near:
        near.append(asked)
    wanted, held = _terms(about), [_terms(one.text) for one in near]
    # A word that every message here holds tells none from the others.
    rarity = {term: 1 / (1 + sum(term in words for words in held)) ** 0.5 for term in wanted}

    def score(at: int) -> float:
        message, words = near[at], held[at]
        value = sum(rarity[term] for term in wanted & words) * _WEIGHTS.get(message.kind, 1.0)
        if message.kind == MessageKind.ASSISTANT and len(words) < _BOOKKEEPING_TERMS:
            value *= _BOOKKEEPING if message.text.rstrip().endswith(":") else 1
        if message is asked:
            value = 1.5 * value + 0.5
        return float(value / max(1, len(words) / _TYPICAL_TERMS) ** 0.3)

    if not near:
        return timeline.messages[:1]
    best = near[max(range(len(near)), key=score)]
    return [best, asked] if asked and asked is not best else [best]

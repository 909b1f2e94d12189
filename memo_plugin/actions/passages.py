"""An action as a hit: the passage that asked for it or explained it, and what else it tells."""

from memo_plugin.actions import digest
from memo_plugin.actions.timeline import Timeline
from memo_plugin.actions.verbatim import Match
from memo_plugin.index.snapshot import Snapshot
from memo_plugin.index.texts import Document
from memo_plugin.model import MessageKind
from memo_plugin.rank.corpus import Corpus
from memo_plugin.rank.ranking import Options, rank
from memo_plugin.rank.reading import Passage
from memo_plugin.sessions import showing
from memo_plugin.sessions.hits import SessionHit
from memo_plugin.store.action_table import Kind, StoredAction
from memo_plugin.store.records import Stored
from memo_plugin.text.matches import passage
from memo_plugin.text.titles import is_salient


def of_match(
    timeline: Timeline, match: Match, query: str, chars: int, *, project: bool
) -> SessionHit:
    if match.what == "line":
        hit = of_edit(timeline, match.action, query, chars, project=project)
    else:
        message = timeline.message_at(match.action)
        snippet = passage("\n".join(match.lines) or message.text, 0, 0, chars)
        hit = showing.hit(timeline.session, message, "phrase", snippet, project)
    if match.what == "error":
        from memo_plugin.actions import fixes  # slow to import, and few searches paste an error

        hit.error = digest.error(match.action, 2 * chars, match.lines)
        if fix := fixes.fix_of(timeline, match.action):
            hit.fix = fixes.shown(timeline, fix)
    hit.mode, hit.matched = "phrase", match.what
    return hit


def of_edit(
    timeline: Timeline, edit: StoredAction, about: str, chars: int | None, *, project: bool = False
) -> SessionHit:
    """The passage that asked for or explained an edit or commit, whose words are ``about``."""
    path = (timeline.relative(edit.text) or edit.text) if edit.kind == Kind.EDIT else ""
    about = f"{about} {path.rpartition('/')[2].rpartition('.')[0]}"
    (best, snippet), *others = _reasons(timeline, edit.time, about, chars)
    hit = showing.hit(timeline.session, best, "terms", snippet, project)
    hit.events = [showing.event(*one) for one in others]
    hit.edited = path or None
    return hit


#: How many turns before an edit, and how many of their messages, may hold its reason. "Yes, do
#: that" has its reason in the turn before. What is said after an edit did not cause it.
_TURNS, _MESSAGES = 2, 60
#: "Now let me update the file:" announces an edit and explains nothing.
_ANNOUNCEMENT_CHARS = 160


def _announces(message: Stored) -> bool:
    is_short = message.kind == MessageKind.ASSISTANT and len(message.text) < _ANNOUNCEMENT_CHARS
    return is_short and message.text.rstrip().endswith((":", "："))


def _reasons(
    timeline: Timeline, time: int, about: str, chars: int | None
) -> list[tuple[Stored, str]]:
    """The passage before some time that best fits ``about``, and then the request of that time."""
    prose, is_request = (MessageKind.USER, MessageKind.ASSISTANT), timeline.session.is_request
    standing = (one for one in timeline.messages if one.time <= time and not one.rewound)
    earlier = [one for one in standing if one.kind in prose or is_request(one)]
    earlier = earlier or timeline.messages[:1]
    requests = [one for one in earlier if is_request(one) and is_salient(one.text[:500])][-_TURNS:]
    since = requests[0].time if requests else 0
    said = [one for one in earlier if one.time >= since and not _announces(one)][-_MESSAGES:]
    near = [*(one for one in requests if one not in said), *said] or earlier[-1:]
    documents = [Document(at, 1, at, one.kind, one.time, one.text) for at, one in enumerate(near)]
    corpus = Corpus(Snapshot.of(documents), lambda doc: near[doc].text)
    ranking = rank(corpus, about.replace('"', " "), Options(len(near), within=1))
    spans = {hit.doc: hit.passages[0].passage for hit in ranking.hits}
    asked = near.index(requests[-1]) if requests else len(near) - 1
    # Where no passage shares a word with the edit, the request's opening stands for it.
    spans.setdefault(asked, next(iter(Passage.all_of(corpus, asked).values())))
    chosen = dict.fromkeys([next(iter(spans)), asked])
    return [(near[doc], ranking.snippet(spans[doc], chars)) for doc in chosen]

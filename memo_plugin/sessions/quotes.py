"""A hit's passages as a person reads them: as they were said, and those of one message together."""

from itertools import groupby

from memo_plugin.results import Result
from memo_plugin.sessions.access import ProjectSessions
from memo_plugin.sessions.hits import Event, SessionHit
from memo_plugin.text.passages import tidied

#: So many passages beside a hit's best leave room on a screen for the next hit.
_MAJOR = 3


class Quote(Result, kw_only=True):
    """A passage, and where it stands in its message."""

    snippet: str
    #: It is the one by which the session was found.
    best: bool = False
    #: Enough others of its hit are worth more.
    minor: bool = False
    reversed_by: str | None = None
    #: Whether text that is not shown comes just before it, and after the last of them.
    cut_before: bool = False
    cut_after: bool = False
    #: It begins within a fenced block of code.
    fenced: bool = False


class Quoted(Result, kw_only=True):
    """A message, by some of its passages."""

    seq: int
    role: str
    rewound: bool = False
    quotes: list[Quote]


def quoted(sessions: ProjectSessions, hits: list[SessionHit]) -> list[list[Quoted]]:
    """For each hit, the messages that it quotes."""
    found = []
    with sessions.history.archive.reading() as reader:
        for hit in hits:
            session, messages = reader.named(hit.session_id), []
            passages: list[SessionHit | Event] = [hit, *hit.events]
            for (seq, _), own in groupby(sorted(passages, key=_message), _message):
                stored = reader.messages(session.number, seq, seq) if session else ()
                text = "".join(tidied(one.text) for one in stored)
                messages.append(_quoted(hit, list(own), text))
            found.append(messages)
    return found


def _message(passage: SessionHit | Event) -> tuple[int, bool]:
    """A title has the seq of the first message."""
    return passage.seq, passage.role != "title"


def _quoted(hit: SessionHit, passages: list[SessionHit | Event], text: str) -> Quoted:
    """A snippet that was cut to size is not found in the text, and has its own ellipses."""
    quotes, end = [], 0
    for one in sorted(passages, key=lambda one: text.find(one.snippet)):
        quote = Quote(
            snippet=one.snippet,
            best=one is hit,
            minor=one in hit.events[_MAJOR:],
            reversed_by=one.reversed_by,
        )
        if (start := text.find(one.snippet)) >= 0:
            quote.cut_before = bool(text[end:start].strip())
            quote.fenced = f"\n{text[:start]}".count("\n```") % 2 == 1
            end = start + len(one.snippet)
        quotes.append(quote)
    quotes[-1].cut_after = 0 < end < len(text)
    first = passages[0]
    return Quoted(seq=first.seq, role=first.role, rewound=first.rewound, quotes=quotes)

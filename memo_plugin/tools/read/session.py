"""``memo_read`` of a session: its messages around one of them, or its digest."""

from collections.abc import Iterator

from memo_plugin.actions.digest import Digest, digest
from memo_plugin.actions.timeline import Timeline
from memo_plugin.landed.verdicts import Verdicts
from memo_plugin.model import Json
from memo_plugin.results import Caveats, Result
from memo_plugin.sessions.access import ProjectSessions
from memo_plugin.store.archive import Reader
from memo_plugin.store.records import Session, Stored
from memo_plugin.tools.declarations import READ_PAGE
from memo_plugin.tools.replies import Paging, shrinking

_AFTER = 4


class _Message(Result):
    seq: int
    role: str
    time: int
    text: str
    rewound: bool = False
    cut: bool = False


class _Page(Caveats, kw_only=True):
    session_id: str
    host: str
    title: str
    member: str | None = None
    digest: Digest | None = None
    messages: list[_Message]
    next: Json | None = None


def digest_drafts(sessions: ProjectSessions, session_id: str, scope: str) -> Iterator[_Page]:
    with sessions.opened(session_id, scope) as (reader, session):
        page, found = _blank(session), digest(reader, Timeline(reader, session))
        found.landed = Verdicts(sessions.view, reader).of(session)
    page.digest, lists = found, found.lists()
    yield page
    found.counts = found.counts or {name: len(items) for name, items in lists.items()}
    while any(lists.values()):
        max(lists.values(), key=len).pop()
        yield page


def drafts(
    sessions: ProjectSessions,
    session_id: str,
    asked: int | None,
    before: int,
    after: int | None,
    paging: Paging,
) -> Iterator[_Page]:
    with sessions.opened(session_id, paging.scope) as (reader, session):
        seq = min(_counted(reader, session, asked or 0), session.next_seq - 1)
        if after is None:
            # Without a seq the whole session is wanted, a page at a time.
            after = session.next_seq if asked is None else _AFTER
        end = min(seq + max(0, after), session.next_seq - 1)
        messages = list(
            reader.messages(session.number, max(0, seq - before), min(end, seq + READ_PAGE))
        )
    return (
        _page(session, messages, seq, end, room, paging) for room in shrinking(paging.chars, 10)
    )


def _blank(session: Session) -> _Page:
    return _Page(
        session_id=session.id,
        host=session.source,
        title=session.label,
        member=session.member or None,
        messages=[],
    )


def _counted(reader: Reader, session: Session, seq: int) -> int:
    """A negative seq counts the messages from the end."""
    if seq >= 0:
        return seq
    messages = Timeline(reader, session).messages
    return messages[max(seq, -len(messages))].seq


def _shown(message: Stored, text: str) -> _Message:
    is_cut = len(text) < len(message.text)
    return _Message(
        message.seq, message.kind.role, message.time, text, bool(message.rewound), is_cut
    )


def _page(
    session: Session, messages: list[Stored], seq: int, end: int, room: int, paging: Paging
) -> _Page:
    """The message asked for comes first in the claim on room, then the earlier, then the later."""
    earlier = [message for message in messages if message.seq < seq]
    later = messages[len(earlier) :]
    page, offset = _blank(session), paging.offset
    spare = room - (len(later[0].text) - offset if later else 0)
    while earlier and len(earlier[-1].text) <= spare:
        message = earlier.pop()
        spare, room = spare - len(message.text), room - len(message.text)
        page.messages.insert(0, _shown(message, message.text))
    if earlier:
        page.warn(f"Messages from seq {earlier[0].seq} to {earlier[-1].seq} did not fit")
    resume = (later[-1].seq + 1, 0) if later else (end + 1, 0)
    for message in later:
        skip = offset if message.seq == seq else 0
        text = message.text[skip : skip + room]
        if room:
            page.messages.append(_shown(message, text))
        room -= len(text)
        if skip + len(text) < len(message.text):
            resume = (message.seq, skip + len(text))
            break
    if resume[0] <= end:
        page.next = paging.next(
            sessionId=session.id, seq=resume[0], before=0, after=end - resume[0]
        )
        page.next |= {"offset": resume[1]} if resume[1] else {}
    return page

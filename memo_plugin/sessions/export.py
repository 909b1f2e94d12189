"""Sessions as lines of an export: one for the session, and then one for each message and action."""

from collections.abc import Iterator
from typing import Any, Literal, cast

import msgspec

from memo_plugin.model import TIMES, Action, Json, Message, Role, Transcript
from memo_plugin.sessions.history import History
from memo_plugin.sessions.ingest.arrival import Arrival, Original
from memo_plugin.sessions.ingest.extraction import ArrivingAction
from memo_plugin.sessions.ingest.importer import Import
from memo_plugin.sessions.rewrite import name_of
from memo_plugin.settings import Settings
from memo_plugin.store import action_table, ancestry, logs
from memo_plugin.store.action_table import Kind, StoredAction
from memo_plugin.store.archive import Reader
from memo_plugin.store.records import KEY_BYTES, Place, Session
from memo_plugin.store.withheld import FOREVER
from memo_plugin.text.redact import sanitize

_MOST_NAMESAKES = 20
_STRETCH = 200
_MAX_TEXT_CHARS = 10_000


class _Session(msgspec.Struct, tag="session", omit_defaults=True, rename="camel"):
    session_id: str
    source: str
    session: str
    title: str | None = None
    cwd: str | None = None
    project: str | None = None
    parent: str | None = None
    created: int | None = None
    compacted: int | None = None
    hidden: bool = False
    vanished: bool = False
    files: list[str] = []
    places: list[Place] = []
    #: The fingerprints of the sessions that it descends from.
    origins: list[str] = []
    #: The title was set before the session was tainted, at this time.
    titled_before: int = FOREVER
    #: Older exports lack it. Their keys may follow from the text before its redaction.
    safe_keys: bool = False


class _Message(msgspec.Struct, tag="message", omit_defaults=True):
    source: str
    session: str
    seq: int
    role: Role
    time: int
    text: str
    #: By this the message is known when its host's log is read as well.
    key: str
    place: int = 0
    mark: str = ""
    rewound: bool = False
    lost: bool = False


class _Action(msgspec.Struct, tag="action", omit_defaults=True):
    source: str
    session: str
    kind: Literal["command", "edit", "commit"]
    time: int
    text: str
    key: bytes
    place: int = 0
    mark: bytes = b""
    exit: int | None = None
    masked: bool = False
    failure: str = ""
    hash: str = ""
    added: bytes = b""
    removed: bytes = b""
    names: bytes = b""


#: The fields that a line and a stored action have in common.
_SHARED = _Action.__struct_fields__[3:]


def lines(reader: Reader, session: Session, files: list[str]) -> Iterator[msgspec.Struct]:
    since = ancestry.tainted_since(reader, name_of(session))
    yield _Session(
        session_id=session.id,
        source=session.source,
        session=session.key,
        title=session.title,
        cwd=session.cwd,
        project=session.project,
        parent=session.parent,
        created=session.created,
        compacted=session.compacted,
        hidden=bool(session.hidden),
        vanished=bool(session.vanished),
        files=files,
        places=session.places,
        origins=list(ancestry.origins(reader, name_of(session))),
        titled_before=since if session.title and since is not None else FOREVER,
        safe_keys=True,
    )
    for key, said in reader.keyed_messages(session.number):
        role = cast(Role, said.kind.role)
        yield _Message(
            session.source,
            session.key,
            said.seq,
            role,
            said.time,
            said.text,
            key.hex(),
            said.place,
            said.copy_hash.hex(),
            said.rewound,
            said.lost,
        )

    for action in action_table.of_session(reader, session.number):
        kind = cast(Any, Kind(action.kind).name.lower())
        fields: Json = {name: getattr(action, name) for name in _SHARED} | {
            "masked": bool(action.masked)
        }
        yield _Action(session.source, session.key, kind, **fields)


class SessionRestorer:
    """Passes exported sessions through the intake, like any others."""

    records: tuple[type[msgspec.Struct], ...] = (_Session, _Message, _Action)

    def __init__(self, history: History, settings: Settings) -> None:
        self._history, self._settings = history, settings
        self._import = Import(history, settings)
        self._sessions: dict[tuple[str, str], _Session] = {}
        self._pending: list[_Message | _Action] = []

    def take(self, record: _Session | _Message | _Action) -> None:
        if isinstance(record, _Session):
            self._sessions[record.source, record.session] = record
        else:
            self._take(record)

    def finish(self) -> Json:
        self._flush()
        reply = self._import.finish()
        self._hide()
        return reply

    def _hide(self) -> None:
        """An import hides what was hidden since the last. It never shows what was hidden here."""
        unseen = [one for one in self._sessions.values() if one.hidden or one.vanished]
        with self._history.archive.writing() as writer:
            for one in unseen:
                if session := writer.keyed(one.source, one.session):
                    # A session that a log holds here is shown for as long as that log lives.
                    vanished = one.vanished and not logs.holding(writer, session.number)
                    session.hidden = session.hidden or one.hidden
                    session.vanished = session.vanished or vanished
                    writer.save(session)

    def _take(self, message: _Message | _Action) -> None:
        _check(message)
        if (
            isinstance(message, _Message)
            and message.role == "commit"
            and not self._settings.activity
        ):
            return
        last = self._pending[-1] if self._pending else message
        if (last.source, last.session) != (message.source, message.session):
            self._flush()
        self._pending.append(message)
        if len(self._pending) >= _STRETCH:
            self._flush()

    def _flush(self) -> None:
        pending, self._pending = self._pending, []
        if not pending:
            return
        said = [line for line in pending if isinstance(line, _Message)]
        name = pending[0].source, pending[0].session
        one = self._sessions.get(name) or _Session(name[1], *name)
        places = one.places
        if not places and one.project:  # version 1 knew one folder for each session
            places = [Place(one.cwd or one.project, one.project)]
        if said and not (one.safe_keys or said[0].seq):
            one.session = self._present_name(one, said[0])
        transcript = Transcript(
            session=one.session,
            messages=[_message(line, places) for line in said],
            title=one.title,
            cwd=one.cwd,
            parent=one.parent,
            files=one.files,
            created=one.created,
            compacted=one.compacted,
            # The home that exported it has judged when the title was set.
            title_after=one.created,
            title_before=one.created,
            rewound=[(line.time, line.time) for line in said if line.rewound],
        )
        original = Original(
            id=one.session_id,
            hidden=one.hidden,
            vanished=one.vanished,
            keys=[bytes.fromhex(line.key) for line in said],
            done=[self._done(line, places) for line in pending if isinstance(line, _Action)],
            seqs=[line.seq for line in said],
            copy_hashes=[bytes.fromhex(line.mark) for line in said],
            places={place.folder: place for place in places},
            origins=one.origins,
            tainted_since=one.titled_before,
            lost={bytes.fromhex(line.key) for line in said if line.lost},
            safe_keys=one.safe_keys,
        )
        self._import.add(Arrival(one.source, transcript, self._settings, original=original))

    def _present_name(self, one: _Session, first: _Message) -> str:
        """Memo 0.2.0 ended some names in a checksum, so a log read here gave another name."""
        start = one.session.rpartition("-")[0]
        with self._history.archive.reading(filtered=False) as reader:
            if not start or reader.keyed(one.source, one.session):
                return one.session
            for other in reader.beginning_with(f"{start}-", _MOST_NAMESAKES):
                begun = other.source, other.created, other.cwd
                if begun == (one.source, one.created, one.cwd) and not (
                    other.imported or other.member
                ):
                    opening = [message.text for message in reader.messages(other.number, 0, 0)]
                    if opening == [first.text]:
                        return other.key
        return one.session

    def _done(self, line: _Action, places: list[Place]) -> ArrivingAction:
        fields = {name: getattr(line, name) for name in _SHARED}
        action = StoredAction(number=0, session=0, kind=Kind[line.kind.upper()], **fields)
        action.text, action.failure = (
            sanitize(text[:_MAX_TEXT_CHARS], self._settings.redact_patterns)
            for text in (action.text, action.failure)
        )
        raw = Action(kind="command", id="", time=line.time)
        if 0 <= line.place < len(places):
            raw.cwd, raw.branch = places[line.place].folder, places[line.place].branch
        return ArrivingAction(raw, "", action)


def _check(line: _Message | _Action) -> None:
    if isinstance(line, _Message):
        key, mark, in_range = (
            bytes.fromhex(line.key),
            bytes.fromhex(line.mark),
            0 <= line.seq < 2**30,
        )
    else:
        key, mark, in_range = (
            line.key,
            line.mark,
            line.time in TIMES and abs(line.exit or 0) < 2**32,
        )
    if len(key) != KEY_BYTES or len(mark) not in (0, KEY_BYTES) or not in_range:
        raise ValueError("a hash or a number is out of range")


def _message(line: _Message, places: list[Place]) -> Message:
    message = Message(role=line.role, text=line.text, time=line.time)
    if 0 <= line.place < len(places):
        message.cwd, message.branch = places[line.place].folder, places[line.place].branch
    return message

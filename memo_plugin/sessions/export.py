"""Sessions as lines of an export: one for the session, and then one for each of its messages."""

from collections.abc import Iterator
from typing import cast

import msgspec

from memo_plugin.model import Json, Message, Role, Transcript
from memo_plugin.sessions.arrival import Arrival, Original
from memo_plugin.sessions.history import History
from memo_plugin.sessions.importer import Import
from memo_plugin.sessions.rewrite import name_of
from memo_plugin.settings import Settings
from memo_plugin.store import lineage
from memo_plugin.store.reader import Reader
from memo_plugin.store.records import KEY_BYTES, Place, Session

_STRETCH = 200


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


def lines(reader: Reader, session: Session, files: list[str]) -> Iterator[msgspec.Struct]:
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
        origins=list(lineage.origins(reader, name_of(session))),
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
            said.mark.hex(),
            said.rewound,
        )


class SessionRestorer:
    """Passes exported sessions through the intake, like any others."""

    records: tuple[type[msgspec.Struct], ...] = (_Session, _Message)

    def __init__(self, history: History, settings: Settings) -> None:
        self._patterns = settings.redact_patterns
        self._import = Import(history, settings)
        self._sessions: dict[tuple[str, str], _Session] = {}
        self._pending: list[_Message] = []

    def take(self, record: _Session | _Message) -> None:
        if isinstance(record, _Session):
            self._sessions[record.source, record.session] = record
        else:
            self._take(record)

    def finish(self) -> Json:
        self._flush()
        return self._import.finish()

    def _take(self, message: _Message) -> None:
        if len(bytes.fromhex(message.key)) != KEY_BYTES or not 0 <= message.seq < 2**30:
            raise ValueError("its key or seq is out of range")
        if len(bytes.fromhex(message.mark)) not in (0, KEY_BYTES):
            raise ValueError("its mark is no hash")
        last = self._pending[-1] if self._pending else message
        if (last.source, last.session) != (message.source, message.session):
            self._flush()
        self._pending.append(message)
        if len(self._pending) >= _STRETCH:
            self._flush()

    def _flush(self) -> None:
        said, self._pending = self._pending, []
        if not said:
            return
        name = said[0].source, said[0].session
        one = self._sessions.get(name) or _Session(name[1], *name)
        places = one.places
        if not places and one.project:  # version 1 knew one folder for each session
            places = [Place(one.cwd or one.project, one.project)]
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
            seqs=[line.seq for line in said],
            marks=[bytes.fromhex(line.mark) for line in said],
            places={place.folder: place for place in places if place.folder},
            origins=one.origins,
        )
        keys = [bytes.fromhex(line.key) for line in said]
        self._import.add(Arrival(one.source, transcript, keys, self._patterns, original=original))


def _message(line: _Message, places: list[Place]) -> Message:
    message = Message(role=line.role, text=line.text, time=line.time)
    if 0 <= line.place < len(places):
        message.cwd, message.branch = places[line.place].folder, places[line.place].branch
    return message

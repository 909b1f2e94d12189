"""JSON-RPC 2.0 over standard input and output, a message a line, in both directions."""

import itertools
import logging
import os
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from queue import SimpleQueue
from typing import Any, BinaryIO, NoReturn, Protocol

import msgspec
from msgspec import UNSET, UnsetType

from memo_plugin.errors import Cancelled
from memo_plugin.model import MAX_LINE_BYTES, Json
from memo_plugin.text.unicode import clean

PARSE_ERROR, INVALID_REQUEST, METHOD_NOT_FOUND = -32700, -32600, -32601
INVALID_PARAMS, INTERNAL_ERROR = -32602, -32603
#: Further requests wait their turn.
_MOST_AT_ONCE = 40
#: How long the last replies may take to leave, when the other side has stopped reading.
_FLUSH_SECONDS = 0.5

#: Makes a result, on a thread of its own. It is given a function that tells it when to give up.
Work = Callable[[Callable[[], bool]], Json]

log = logging.getLogger(__name__)
# A number too large for a float becomes infinite, and does not cost the whole message.
_decode = msgspec.json.Decoder(float_hook=float).decode


class Failure(Exception):
    """The error with which either side answers a request."""

    def __init__(self, code: int, message: str, data: Json | None = None) -> None:
        super().__init__(message)
        self.code, self.data = code, data


class Handler(Protocol):
    """Is called by the thread that reads, in the order of the messages."""

    def request(self, method: str, params: Json) -> Json | Work: ...

    def notification(self, method: str, params: Json) -> None: ...


class _Message(msgspec.Struct):
    id: int | str | UnsetType = UNSET
    method: str | None = None
    params: Json | None = None
    result: Any = None
    error: Json | None = None


class _Running:
    cancelled = False
    wants_reply = True


class Peer:
    """One thread serves. Any thread may ask."""

    def __init__(self, reader: BinaryIO, writer: BinaryIO, *, complains: bool = True) -> None:
        """Unless it ``complains``, a message that has no usable id is only logged."""
        self._reader, self._writer, self._complains = reader, writer, complains
        self._ids = itertools.count(1)
        self._asked: dict[int | str, Future[Any]] = {}
        self._running: dict[int | str, _Running] = {}
        self._workers = ThreadPoolExecutor(_MOST_AT_ONCE)
        self._closed = False
        # Written by a thread of its own, so that a full pipe cannot hide the end of the input.
        self._outgoing: SimpleQueue[bytes | None] = SimpleQueue()
        self._writing = threading.Thread(target=self._write, name="replies", daemon=True)
        self._writing.start()

    def ask(self, method: str, params: Json, seconds: float) -> Any:
        """Raises ``Failure`` if the other side refuses, and ``TimeoutError`` if it is silent."""
        number = next(self._ids)
        answer = self._asked[number] = Future()
        try:
            if self._closed:
                raise Cancelled("The host has closed.")
            self._outgoing.put(_encoded(id=number, method=method, params=params))
            return answer.result(seconds)
        finally:
            self._asked.pop(number, None)

    def cancel(self, request: object, *, reply: bool) -> None:
        """Tell the work for the request of this id to give up, if it is still under way."""
        if isinstance(request, int | str) and (running := self._running.get(request)):
            running.wants_reply, running.cancelled = reply, True

    def serve(self, handler: Handler) -> None:
        """Return when the other side closes its end, or dies."""
        with suppress(OSError):
            while line := self._reader.readline(MAX_LINE_BYTES + 1):
                self._take_line(line, handler)
        self._closed = True
        for request in list(self._running):
            self.cancel(request, reply=False)
        for number in list(self._asked):
            if answer := self._asked.pop(number, None):
                answer.set_exception(Cancelled("The host has closed."))
        self._outgoing.put(None)
        self._writing.join(_FLUSH_SECONDS)

    def _write(self) -> None:
        with suppress(OSError):  # the other side has gone, and the reader is about to find out
            for line in iter(self._outgoing.get, None):
                self._writer.write(line + b"\n")
                self._writer.flush()

    def _send(self, reply: bytes | None) -> None:
        if reply:
            self._outgoing.put(reply)

    def _take_line(self, line: bytes, handler: Handler) -> None:
        if len(line) > MAX_LINE_BYTES and not line.endswith(b"\n"):
            while line and not line.endswith(b"\n"):
                line = self._reader.readline(2**20)
            problem = f"A message may have at most {MAX_LINE_BYTES:,} bytes."
            self._send(self._complaint(INVALID_REQUEST, problem))
        elif line.isspace():
            return
        elif (parsed := _parsed(line)) is UNSET:
            self._send(self._complaint(PARSE_ERROR, "The line is not JSON."))
        elif isinstance(parsed, list) and parsed:
            batch = _Batch(len(parsed), self._send)
            for one in parsed:
                self._take(one, handler, batch.add)
        else:
            self._take(parsed, handler, self._send)

    def _take(self, parsed: Any, handler: Handler, done: Callable[[bytes | None], None]) -> None:
        """``done`` is called once, with the reply if there is one."""
        try:
            message = msgspec.convert(parsed, _Message)
        except msgspec.ValidationError as error:
            return done(self._refusal(parsed, f"{error}."))
        if message.method is None:
            # JavaScript leaves out a result that is undefined, so the id alone marks an answer.
            if message.id not in self._asked:
                return done(self._refusal(parsed, "It has no `method`."))
            self._settle(message)
        elif message.id is not UNSET:
            start = partial(handler.request, message.method, message.params or {})
            return self._start(message.id, start, done)
        else:
            try:
                handler.notification(message.method, message.params or {})
            except Exception as error:
                report(error)
        return done(None)

    def _start(
        self, id: int | str, start: Callable[[], Json | Work], done: Callable[[bytes | None], None]
    ) -> None:
        def finish(work: Work, running: _Running) -> None:
            try:
                reply = _encoded(id=id, result=work(lambda: running.cancelled))
            except BaseException as error:  # such as a plugin's ``sys.exit``
                reply = _failed(id, error)
            self._running.pop(id, None)
            done(reply if running.wants_reply else None)

        try:
            if callable(answer := start()):
                running = self._running[id] = _Running()
                self._workers.submit(finish, answer, running)
            else:
                done(_encoded(id=id, result=answer))
        except Exception as error:
            done(_failed(id, error))

    def _settle(self, message: _Message) -> None:
        if message.id is UNSET or (answer := self._asked.pop(message.id, None)) is None:
            return
        if (error := message.error) is None:
            answer.set_result(message.result)
        else:
            answer.set_exception(Failure(error.get("code", 0), str(error.get("message"))))

    def _refusal(self, parsed: object, why: str) -> bytes | None:
        fields = parsed if isinstance(parsed, dict) else {}
        if "method" not in fields and fields.keys() & {"result", "error"}:
            return None  # two sides that answer each other's bad answers would never stop
        problem = f"The message is no JSON-RPC request. {why}"
        if type(id := fields.get("id")) in (int, str):
            return _failed(id, Failure(INVALID_REQUEST, problem))
        return self._complaint(INVALID_REQUEST, problem)

    def _complaint(self, code: int, problem: str) -> bytes | None:
        log.warning("skipped a message from the host. %s", problem)
        return _failed(None, Failure(code, problem)) if self._complains else None


class _Batch:
    """Gathers the replies to a list of messages, which leave as one list."""

    def __init__(self, size: int, send: Callable[[bytes], None]) -> None:
        self._size, self._send = size, send
        self._replies: list[bytes | None] = []
        self._adding = threading.Lock()

    def add(self, reply: bytes | None) -> None:
        with self._adding:
            self._replies.append(reply)
            if len(self._replies) == self._size and any(self._replies):
                self._send(b"[" + b",".join(filter(None, self._replies)) + b"]")


def _parsed(line: bytes) -> object:
    with suppress(ValueError, msgspec.DecodeError, RecursionError):
        return _decode(line)
    from memo_plugin.hosts.readers.jsonl import mend

    with suppress(ValueError, msgspec.DecodeError, RecursionError):
        return _decode(mend(line))
    return UNSET


def _encoded(**fields: object) -> bytes:
    return msgspec.json.encode({"jsonrpc": "2.0", **fields})


def _failed(id: object, error: BaseException) -> bytes:
    failure = error if isinstance(error, Failure) else Failure(INTERNAL_ERROR, report(error))
    data = {"data": failure.data} if failure.data else {}
    return _encoded(id=id, error={"code": failure.code, "message": clean(str(failure))} | data)


def report(error: BaseException) -> str:
    """Log an error that nobody expected, and return what to tell the agent."""
    # The frames without the message, which may quote a conversation.
    frames = "".join(traceback.format_tb(error.__traceback__))
    log.error("a tool failed\n%s%s", frames, type(error).__name__)
    return f"Memo failed with {type(error).__name__}. The host's stderr says where."


def claim_streams() -> tuple[BinaryIO, BinaryIO]:
    """Before any plugin loads, so that nothing it prints or reads touches the protocol."""
    reader, writer = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    with open(os.devnull, "rb") as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    logging.basicConfig(format="memo: %(message)s")
    return reader, writer


def leave() -> NoReturn:
    # A thread may be deep in a batch. Batches are atomic, so there is nothing to wait for.
    os._exit(0)

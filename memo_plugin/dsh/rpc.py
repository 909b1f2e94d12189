"""JSON-RPC with the bridge, a message a line, in both directions."""

import itertools
import logging
import threading
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, BinaryIO

import msgspec

from memo_plugin.errors import Cancelled
from memo_plugin.hosts.dsh.live import HostError
from memo_plugin.hosts.readers.jsonl import mend
from memo_plugin.model import MAX_LINE_BYTES, Json

#: A host that takes longer over one small log is stuck, and the disk will do.
ANSWER_SECONDS = 20.0

log = logging.getLogger(__name__)


class Packet(msgspec.Struct):
    """A request, a notice or an answer."""

    id: int | None = None
    method: str | None = None
    params: Json = {}
    result: Any = None
    error: Json | None = None


class Peer:
    """One thread receives. Any thread may send and ask."""

    def __init__(self, reader: BinaryIO, writer: BinaryIO) -> None:
        self._reader, self._writer = reader, writer
        self._decode = msgspec.json.Decoder(Packet).decode
        self._writing = threading.Lock()
        self._ids = itertools.count(1)
        self._asked: dict[int, Future[Any]] = {}
        self._closed = False

    def send(self, **fields: Any) -> None:
        line = msgspec.json.encode({"jsonrpc": "2.0", **fields}) + b"\n"
        # If the host has gone, the receiving thread is about to find out.
        with self._writing, suppress(OSError):
            self._writer.write(line)
            self._writer.flush()

    def ask(self, method: str, params: Json) -> Any:
        number = next(self._ids)
        answer = self._asked[number] = Future()
        try:
            if self._closed:
                raise Cancelled("The host has closed.")
            self.send(id=number, method=method, params=params)
            return answer.result(ANSWER_SECONDS)
        except TimeoutError:
            raise HostError(f"{method} timed out") from None
        finally:
            self._asked.pop(number, None)

    def receive(self) -> Packet | None:
        """The next request or notice, or ``None`` at the end. Answers go to those who asked."""
        while line := self._reader.readline(MAX_LINE_BYTES):
            if (packet := self._parse(line)) is None:
                continue
            if packet.method is not None:
                return packet
            if (answer := self._asked.pop(packet.id or 0, None)) is None:
                continue
            if packet.error is None:
                answer.set_result(packet.result)
            else:
                answer.set_exception(HostError(packet.error.get("message")))
        self._closed = True
        for answer in list(self._asked.values()):
            answer.set_exception(Cancelled("The host has closed."))
        return None

    def _parse(self, line: bytes) -> Packet | None:
        with suppress(ValueError, msgspec.DecodeError, RecursionError):
            return self._decode(line)
        with suppress(ValueError, msgspec.DecodeError, RecursionError):
            return self._decode(mend(line))
        log.warning("skipped %d unreadable bytes from the host", len(line))
        return None

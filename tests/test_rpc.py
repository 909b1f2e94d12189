"""Asking the other side. ``tests/mcp/test_stdio.py`` has the answering."""

import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from memo_plugin import rpc
from memo_plugin.errors import Cancelled


@pytest.fixture
def asked():
    """A question that is under way, and the other side's way to end it."""
    ours, theirs = socket.socketpair()
    with ours, theirs, ours.makefile("rb") as reader, ours.makefile("wb") as writer:
        peer = rpc.Peer(reader, writer)
        serving = threading.Thread(target=peer.serve, args=[None], daemon=True)
        serving.start()
        with ThreadPoolExecutor() as pool:
            answer = pool.submit(peer.ask, "stat", {}, 30)
            number = json.loads(theirs.recv(1000))["id"]

            def end(fields):
                if fields is not None:
                    theirs.sendall(json.dumps({"id": number} | fields).encode() + b"\n")
                theirs.shutdown(socket.SHUT_WR)
                return answer.result()

            yield end
        serving.join()


@pytest.mark.parametrize(("fields", "result"), [({"result": [1]}, [1]), ({}, None)])
def test_an_answer_reaches_whoever_asked(asked, fields, result):
    assert asked(fields) == result


def test_a_refusal_is_raised(asked):
    with pytest.raises(rpc.Failure, match="No such log"):
        asked({"error": {"code": 1, "message": "No such log"}})


def test_the_end_of_the_input_ends_the_wait(asked):
    with pytest.raises(Cancelled):
        asked(None)

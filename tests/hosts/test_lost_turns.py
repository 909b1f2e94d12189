"""No built-in host can take back what Memo stored, by clearing or shortening a log."""

from importlib import import_module
from pkgutil import iter_modules

import pytest
from msgspec.structs import replace

from memo_plugin.hosts import BUILT_IN
from memo_plugin.testing import SourceSuite, Turn
from tests import hosts

#: The modules that use the others' suites.
USERS = ("test_lost_turns", "test_own_words")


def writers():
    for module in iter_modules(hosts.__path__):
        if module.name.startswith("test_") and module.name not in USERS:
            for value in vars(import_module(f"tests.hosts.{module.name}")).values():
                if (
                    isinstance(value, type)
                    and issubclass(value, SourceSuite)
                    and hasattr(value, "source")
                ):
                    yield value


WRITERS = list(dict.fromkeys(writers()))


@pytest.fixture(params=WRITERS, ids=lambda suite: f"{suite.source}-{suite.__name__}")
def host(request, tmp_path, monkeypatch):
    """A conformance suite, for its way of writing that host's logs."""
    suite = request.param()
    with suite._opened(tmp_path, monkeypatch):
        yield suite


def test_every_host_is_tried():
    assert len({suite.source for suite in WRITERS}) >= len(BUILT_IN) - 1  # Kilo is OpenCode


@pytest.mark.parametrize("left", [0, 1])
def test_turns_outlast_their_log_and_a_better_reader(host, left):
    for _ in range(3):
        host._add_turn()
    before = host._stored()
    host._clock += 60_000
    host._script.turns[left:] = [Turn("A new topic", "Go on.", host._clock)]
    host._save()
    host._memo.sync()
    sources = host._memo._engine.plugins.sources
    for _ in range(2):
        host._memo.sync()
        hits = host._memo.call("memo_search", {})["sessions"]
        asked = ({"sessionId": hit["sessionId"], "after": 50} for hit in hits)
        pages = (host._memo.call("memo_read", one)["messages"] for one in asked)
        stored = sorted(message["text"] for page in pages for message in page)
        assert stored == sorted([*before, "A new topic", "Go on."])
        source = sources[host.source]
        sources[host.source] = replace(source, version=source.version + 1)

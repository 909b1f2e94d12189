"""Plugins that were written for 0.1.0, and the records that any other may use."""

import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from memo_plugin import Memo, MemoError, hookspecs, model
from memo_plugin.code.languages import common
from tests.released.release_0_1 import MAY, call, each, furnish, has, run, write

#: Each record's required keywords, then its optional ones with their defaults.
RECORDS = {
    "Message": ("role text", {"time": None, "id": None}),
    "Transcript": (
        "session",
        dict.fromkeys(["title", "cwd", "created", "parent", "compacted"])
        | {"messages": [], "files": [], "cursor": {}, "problems": [], "blank": False},
    ),
    "Log": ("key token", {"modified": 0, "path": None}),
    "Source": (
        "name logs read folder",
        {"variable": None, "version": 1, "expires": False, "notes": None, "resume": ()},
    ),
    "Caller": (
        "cwd now",
        {"session": None, "host": None, "author": "agent", "tallied": True, "cancelled": object},
    ),
    "Tool": ("name description arguments run", {"read_only": True}),
    "Setup": ("home python", {"hooks": None}),
    "Edit": ("path text purpose", {}),
    "Plan": ("", {"edits": [], "advice": []}),
    "Host": ("name title present install uninstall", {}),
    "Language": (
        "name suffixes grammar queries imports resolver",
        {"family": None, "selves": ("this",), "supers": ("super",), "constructors": ()}
        | {"separator": None, "implicit_self": False, "version": 1},
    ),
}
NAMES = [
    (model, "Json Role Progress TIMES INCOMPLETE Files Resolver"),
    (model, "MAX_LINE_BYTES MAX_MESSAGE_CHARS MAX_COMMAND_CHARS"),
    (model.Files, "paths source"),
    (model.Resolver, "locate siblings"),
    (hookspecs, "Files hookimpl hookspec memo_tools memo_sources memo_languages memo_hosts"),
    (common, "Imported grammar queries text field joined upwards Layout"),
]


@pytest.fixture
def world(tmp_path, monkeypatch):
    """Both plugins are laid out as an installer would."""
    world = furnish(tmp_path, monkeypatch)
    site = shutil.copytree(Path(__file__).with_name("plugins_0_1"), tmp_path / "site")
    for name in ("scribe", "lua"):
        metadata = f"Metadata-Version: 2.1\nName: memo-{name}\nVersion: 1.0\n"
        files = {"METADATA": metadata, "entry_points.txt": f"[memo_plugin]\n{name} = memo_{name}\n"}
        write(site / f"memo_{name}-1.0.dist-info", files)
    monkeypatch.syspath_prepend(site)
    write(Path.home(), {".scribe/monday.chat": "me: Which queue?\nbot: The hazel queue.\n"})
    yield world
    for module in ("memo_scribe", "memo_lua"):
        sys.modules.pop(module, None)


def test_a_source_and_a_tool(world):
    with Memo() as memo:
        has(memo.sync(), {"sessions": 1, "messages": 2})
        with (Path.home() / ".scribe" / "monday.chat").open("a") as chat:
            chat.write("me: And the birch one?\nbot: half a li")
        has(memo.sync(), {"messages": 1})
    texts = each("text", "Which queue?", "The hazel queue.", "And the birch one?")
    has(call("read", sessionId="monday"), {"host": "scribe", "messages": texts})
    hit = {"sessionId": "monday", "host": "scribe", "role": "assistant"}
    has(call("first_mention", topic='"hazel"'), {"first": hit})
    with pytest.raises(MemoError, match="topic"):
        call("first_mention", topic=7)


def test_an_installer(world):
    config = Path.home() / ".scribe" / "memo.conf"
    has(run("setup", "scribe"), {"hosts": [{"host": "scribe", "status": "changed"}]})
    assert config.read_text("utf-8") == f"python = {sys.executable}\nhome = {world.home}\n"
    has(run("setup", "scribe"), {"hosts": each("status", "unchanged")})
    run("uninstall", "scribe")
    assert not config.exists()


def test_a_language(world):
    sources = {
        "lib/toll.lua": "function toll(n)\n  if n then return 1 end\nend\n",
        "old/toll.lua": "function toll(n)\n  return 0\nend\n",
        "road.lua": 'require("lib.toll")\n-- toll\nfunction drive()\n  return toll(2)\nend\n',
        "lane.lua": 'require("old.toll")\nfunction walk()\n  return toll(2)\nend\n',
    }
    write(world.shop, sources)
    definition = {"path": "lib/toll.lua", "line": 1, "kind": "function", "complexity": 2}
    caller = {"path": "road.lua", "line": 4, "symbol": "drive"}
    reply = call("impact", symbol="toll", path="lib")
    has(reply, {"definitions": [definition], "callers": [caller]})


@pytest.mark.parametrize("name", RECORDS)
def test_a_record_takes_its_keywords(name):
    record, (required, defaults) = getattr(model, name), RECORDS[name]
    assert name == "Caller" or getattr(hookspecs, name) is record
    samples = {"role": "user", "now": MAY, "home": Path("home"), "path": Path("file")}
    given = {key: samples.get(key, key) for key in required.split()}
    least = record(**given)
    values = {key: getattr(least, key) for key in given | defaults}
    has(values, given | defaults)
    assert record(**values) == least


def test_the_other_names_remain():
    lost = [name for owner, names in NAMES for name in names.split() if not hasattr(owner, name)]
    assert lost == []
    files = SimpleNamespace(paths={"a/b/c.lua", "d.lua"}, source=str.encode)
    layout = common.Layout(files)
    assert layout.files is files and layout.folders == {"a/b": ["a/b/c.lua"], "": ["d.lua"]}
    assert (layout.ending("b/c.lua"), layout.read("d.lua")) == (["a/b/c.lua"], "d.lua")

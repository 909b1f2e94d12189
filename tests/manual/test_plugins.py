"""Outside plugins, found through real entry points. The good one is the tutorial's."""

import json
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import memo_plugin
from memo_plugin import hookspecs
from memo_plugin.cli import main
from tests.manual import pages
from tests.manual.world import call, furnish, has, printed, write


def blocks(language):
    return pages.blocks("docs/plugins.md", language)


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lay a package out as an installer would."""
    modules = []

    def install(name, module, code):
        site = tmp_path / f"site-{name}"
        info = site / f"{module}-1.0.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {module}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[memo_plugin]\n{name} = {module}\n")
        (site / f"{module}.py").write_text(code, "utf-8")
        monkeypatch.syspath_prepend(site)
        modules.append(module)

    yield install
    for module in modules:
        sys.modules.pop(module, None)


@pytest.fixture
def chat(install):
    project = tomllib.loads(blocks("toml")[0])["project"]
    [(name, module)] = project["entry-points"]["memo_plugin"].items()
    install(name, module, "\n\n".join(blocks("python")))
    path = Path.home() / ".scribe" / "monday.chat"
    path.parent.mkdir()
    path.write_text("me: Which queue?\nbot: The walnut queue.\n")
    return path


def test_a_plugin_adds_a_source(chat, home):
    with memo_plugin.Memo(home) as memo:
        memo.sync()
        [hit] = memo.call("memo_search", {"query": "walnut"})["sessions"]
        assert (hit["sessionId"], hit["host"], hit["role"]) == ("monday", "scribe", "assistant")

        with chat.open("a") as file:
            file.write("me: And the hazel one?\nbot: half a li")
        memo.sync()
        messages = memo.call("memo_read", {"sessionId": "monday", "seq": 1})["messages"]
    texts = [message["text"] for message in messages]
    assert texts == ["Which queue?", "The walnut queue.", "And the hazel one?"]


@pytest.mark.skipif(sys.platform == "win32", reason="the example is for a POSIX shell")
def test_trying_it(chat):
    chat.unlink()
    (_, *lines) = blocks("sh")[0].splitlines()  # the fixture has done the first, which installs it
    for line in lines:
        if line.startswith(".venv/bin/memo "):
            said = printed(*shlex.split(line)[1:])
        else:
            subprocess.run(["sh", "-c", line], check=True)
    assert "The walnut queue." in said


def test_a_plugin_adds_a_tool(chat, home):
    with memo_plugin.Memo(home) as memo:
        memo.sync()
        assert (
            memo.call("memo_first_mention", {"topic": "walnut"})["first"]["sessionId"] == "monday"
        )
        with pytest.raises(memo_plugin.MemoError, match="topic"):
            memo.call("memo_first_mention", {"topic": 7})


def test_a_plugin_adds_an_installer(chat, home, capsys):
    config = chat.with_name("memo.conf")
    assert main(["setup", "scribe", "--yes"]) == 0
    assert str(home) in config.read_text("utf-8")
    assert "Read 2 messages from 1 session" in capsys.readouterr().out
    assert main(["uninstall", "scribe", "--yes"]) == 0
    assert not config.exists()


def test_commands_catch_up_with_the_logs_first(chat, capsys):
    def reply(*argv):
        with chat.open("a") as file:
            file.write(f"me: said before {argv[0]}\n")
        assert main([*argv, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    assert reply("search", "search")["sessions"][0]["snippet"].endswith("said before search")
    assert reply("read", "monday", "3")["messages"][-1]["text"] == "said before read"
    assert reply("stats")["messages"] == 5


def test_the_demo_reads_no_logs(chat, capsys):
    assert main(["demo", "walnut", "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["sessions"] == []


HOOK = "from memo_plugin.hookspecs import hookimpl\n@hookimpl\n"
BROKEN = {
    "missing dependency": "import no_such_library",
    "syntax error": "def (",
    "raising hook": HOOK + "def memo_tools(): raise RuntimeError('oops')",
    "raising generator": HOOK + "def memo_sources(): yield 1 / 0",
    "wrong record": HOOK + "def memo_tools(): return ['a tool']",
    "wrong signature": HOOK + "def memo_hosts(surprise): return []",
}


@pytest.mark.parametrize("fault", BROKEN)
def test_a_broken_plugin_is_named_and_skipped(chat, install, capsys, fault):
    install("rusty", "memo_rusty", BROKEN[fault])
    assert main(["stats"]) == 0
    out, err = capsys.readouterr()
    assert "scribe 1" in out
    assert err.count("\n") == 1
    assert "rusty" in err


def test_a_broken_installer_does_not_hold_up_the_others(chat, install, capsys):
    code = "from memo_plugin.hookspecs import Host\n" + HOOK
    code += "def memo_hosts(): return [Host(name='rusty', title='Rusty', present=lambda: True,"
    code += " install=lambda setup: 1 / 0, uninstall=print)]"
    install("rusty", "memo_rusty", code)
    assert main(["setup", "--yes"]) == 1
    assert "installer for rusty failed (ZeroDivisionError" in capsys.readouterr().err
    assert chat.with_name("memo.conf").exists()


def test_a_disabled_plugin_has_no_tool_in_dsh(chat, home, cli):
    def offered():
        cli("setup", "dsh", "--yes")
        listed = (Path.home() / ".dsh" / "memo-plugin" / "tools.json").read_text("utf-8")
        return {tool["name"] for tool in json.loads(listed)}

    assert "memo_first_mention" in offered()
    (home / "config.toml").write_text('disabled_plugins = ["scribe"]')
    assert "memo_search" in offered() and "memo_first_mention" not in offered()
    cli("doctor")


def test_a_plugin_may_refuse_a_note(install, home):
    code = "def memo_refuse_note(text, caller):\n return 'No tickets.' if 'ACME' in text else None"
    install("strict", "memo_strict", HOOK + code)
    install("rusty", "memo_rusty", HOOK + "def memo_refuse_note(text): raise KeyError(text)")
    with memo_plugin.Memo(home) as memo:
        with pytest.raises(memo_plugin.MemoError, match="strict refused the note: No tickets"):
            memo.call("memo_remember", {"text": "See ACME-7"})
        memo.call("memo_remember", {"text": "walnut"})
        stats = memo.call("memo_stats")
    assert stats["notes"] == 1
    [warning] = stats["warnings"]
    assert "rusty" in warning and "walnut" not in warning


def test_a_plugin_replaces_a_built_in_but_not_another_plugin(install):
    code = """\
def memo_tools():
    from msgspec import Struct
    from memo_plugin.hookspecs import Tool
    run = lambda context, arguments: {"by": __name__}
    return [Tool(name="memo_read", description="Read.", arguments=Struct, run=run)]
"""
    install("second", "memo_second", HOOK + code)
    install("first", "memo_first", HOOK + code)
    assert call("read") == {"by": "memo_first"}
    (warning,) = call("stats")["warnings"]
    assert "second" in warning and "memo_read is taken" in warning


def test_a_plugin_adds_a_language(install, tmp_path, monkeypatch):
    world = furnish(tmp_path, monkeypatch)
    install("lua", "memo_lua", "from tests.manual.lua import memo_languages")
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


def test_the_hooks_and_fields_of_the_tables_exist():
    def names(heading, column):
        said = " ".join(cells[column] for cells in pages.rows("docs/plugins.md", heading))
        return {span.partition("=")[0] for span in pages.spans(said) if span[0] != '"'}

    def fields(*records):
        return {name for one in records for name in getattr(hookspecs, one).__struct_fields__}

    assert names("Hook", 0) <= set(dir(hookspecs))
    assert names("Field", 0) <= fields("Language")
    assert names("Function", 0) == fields("Dialect")
    known = fields("Source", "Transcript", "Message", "Host") | set(dir(hookspecs))
    assert names("If the host", 1) <= known

import json
import os
import random
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest
from ruamel.yaml import YAML

from memo_plugin import MemoError
from memo_plugin.cli import main
from memo_plugin.hosts.config.client import add_server, remove_server, server_entry
from memo_plugin.hosts.config.draft import apply
from memo_plugin.hosts.config.hooks import (
    HOOK_MODULE,
    POWERSHELL,
    START,
    Hook,
    Launch,
    hook_command,
    remove_hooks,
    set_hooks,
)
from memo_plugin.hosts.config.jsonc import Jsonc
from memo_plugin.hosts.config.splice import Trace
from memo_plugin.model import Setup
from memo_plugin.plugins import Plugins

#: The hosts whose entries have the usual shape. The others are tested with their readers.
FILES = {
    "claude-code": ".claude.json",
    "codex": ".codex/config.toml",
    "cursor": ".cursor/mcp.json",
    "copilot": ".copilot/mcp-config.json",
    "vscode": ".config/Code/User/mcp.json",
    "cline": ".cline/data/settings/cline_mcp_settings.json",
    "continue": ".continue/config.yaml",
    "gemini": ".gemini/settings.json",
    "qwen": ".qwen/settings.json",
    "kimi": ".kimi-code/mcp.json",
    "kimi-cli": ".kimi/mcp.json",
    "zed": ".config/zed/settings.json",
    "roo": ".config/Code/User/globalStorage/rooveterinaryinc.roo-cline/settings/mcp_settings.json",
}
# Each host's functions are methods of its Client, which also knows the files and sections.
HOSTS = {name: host.install.__self__ for name, host in Plugins().hosts.items() if name in FILES}
FAILURES = {
    "claude-code": ("PostToolUseFailure", "Bash|PowerShell"),
    "codex": ("PostToolUse", "Bash"),
}
HOOK_FILES = {"claude-code": ".claude/settings.json", "codex": ".codex/hooks.json"}
JSONC = """\
// my servers
{
\t"SECTION": {
\t\t/* the first */
\t\t"files": {"command": "npx", "args": ["http://a//b", "}"]},
\t\t"café": {"command": "uvx"}, // the second
\t},
\t"theme": "dark"
}
"""
TOML = '''\
# my servers
notes = """
[mcp_servers.memo]
"""

[mcp_servers.files]
command = "npx"  # the first
args = [
  "a",
]

[mcp_servers."café"]
command = 'uvx'

[tui]
theme = "dark"
'''
YML = """\
# my servers
name: Mine
mcpServers:
- name: files  # the first
  command: npx
  args: [a, ]
- name: café
  command: uvx

# the models
models: []
"""
OTHER_HOOKS = """\
{
  "hooks": {
    "SessionStart": [{"hooks": [{"type": "command", "command": "greet"}]}],
    "PreToolUse": [
      {"matcher": "Bash", "hooks": [{"type": "command", "command": "guard"}]}
    ]
  }
}
"""
STYLES = {
    "plain": lambda text: text,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "unended": lambda text: text.rstrip("\n"),
}
every_host = pytest.mark.parametrize("host", HOSTS)
hooked = pytest.mark.parametrize("host", HOOK_FILES)


@pytest.fixture(autouse=True)
def on_linux(monkeypatch):
    """Only the installers see it, so that the rest of Python knows its real platform."""
    monkeypatch.setenv("PATH", "")
    monkeypatch.delenv("CONTINUE_GLOBAL_DIR", raising=False)
    pretend(monkeypatch, "linux")


def pretend(monkeypatch, platform):
    for module in ("readers.folders", "config.hooks"):
        system = type("System", (), {"platform": platform})
        monkeypatch.setattr(f"memo_plugin.hosts.{module}.sys", system)


@pytest.fixture
def do(home):
    def do(action, host, python="/venv/python", hooks=None, home=home):
        plan = getattr(HOSTS[host], action)(Setup(home=home, python=python, hooks=hooks))
        apply(plan.edits)
        return plan

    return do


def write(name, text):
    path = Path.home() / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def text_of(path):
    return path.read_bytes().decode()


def everything():
    return {path: path.read_bytes() for path in Path.home().parent.rglob("*") if path.is_file()}


def sample(host):
    return {"codex": TOML, "continue": YML}.get(host, JSONC).replace("SECTION", HOSTS[host].section)


def servers(host, path):
    text = text_of(path).removeprefix("\ufeff")
    if host == "continue":
        return {one["name"]: one for one in YAML(typ="safe").load(text)["mcpServers"]}
    data = tomllib.loads(text) if host == "codex" else Jsonc(path, text, Trace()).get(())
    return data[HOSTS[host].section]


def commands(path, event):
    groups = json.loads(text_of(path))["hooks"][event]
    return [hook["command"] for group in groups for hook in group["hooks"]]


def only_adds(old, new):
    rest = iter(new)
    return all(character in rest for character in old)


@every_host
@pytest.mark.parametrize("style", STYLES)
def test_comments_and_other_servers_are_kept(do, home, host, style):
    original = STYLES[style](sample(host))
    path = write(FILES[host], original)
    before = everything()
    do("install", host)
    found = servers(host, path)
    assert list(found) == ["files", "café", "memo"]
    words = ["-P", "-m", "memo_plugin", "mcp", "--home", str(home), "--host", host]
    assert (found["memo"]["command"], found["memo"]["args"]) == ("/venv/python", words)
    assert only_adds(original, text_of(path))
    assert text_of(path).count("\r\n") == (text_of(path).count("\n") if style == "windows" else 0)
    assert do("install", host).edits == []
    do("uninstall", host)
    assert everything() == before
    assert do("uninstall", host).edits == []


@every_host
def test_files_that_setup_made_are_removed(do, host):
    assert not HOSTS[host].present()
    do("install", host, hooks=True)
    assert HOSTS[host].present()
    assert "memo" in servers(host, HOSTS[host].files()[0])
    do("uninstall", host)
    assert everything() == {}


@pytest.mark.parametrize(
    ("host", "text"),
    [
        *[("cursor", text) for text in ("", "// none", "{}", "{ }\n", '{"a":1}', "\ufeff")],
        *[("cursor", f'{{\n  "mcpServers": {one}\n}}') for one in ("{}", "{\n  }", "null")],
        ("cursor", '{"mcpServers": { // none\n}}'),
        *[("codex", text) for text in ("", "# none", "a = 1\n\n", "[mcp_servers]\n")],
        ("codex", "mcp_servers = {}\n"),
        ("codex", 'mcp_servers = {a = {command = "b"}}\n'),
        ("codex", 'mcp_servers.a.command = "b"\n'),
        *[("continue", text) for text in ("", "# none", "name: a", "{name: a}\n", "a:\n# b\n")],
        *[("continue", f"mcpServers:{one}\nb: c\n") for one in ("", " # no", " []", " null")],
        ("continue", "mcpServers: [{name: a}]\n"),
        ("continue", "rules:\n  - |\n    Be brief.\n"),
        ("continue", "a: &d {x: y}\nmodels:\n  - name: m\n    <<: *d\n"),
        ("continue", "a: &d {x: y}\nmodels:\n  - name: m\n  - *d\n"),
    ],
)
def test_unusual_files_are_restored(do, host, text):
    path = write(FILES[host], text)
    do("install", host)
    do("install", host, python="/moved/python")
    assert servers(host, path)["memo"]["command"] == "/moved/python"
    do("uninstall", host)
    assert everything() == {path: text.encode()}


@every_host
@pytest.mark.parametrize("action", ["install", "uninstall"])
def test_a_config_that_does_not_parse_is_left_alone(do, host, action):
    path = write(FILES[host], sample(host))
    do("install", host)
    write(FILES[host], text_of(path) + "]{ oops\n")
    before = everything()
    with pytest.raises(MemoError, match=r"is not valid \w+ at line \d+.*Mend it") as raised:
        do(action, host)
    assert str(path) in str(raised.value)
    assert everything() == before


@pytest.mark.parametrize(
    ("data", "mend"),
    [
        (b"[]", "the top level must be a map"),
        (b'{"mcpServers": []}', '"mcpServers" must be a map'),
        (b'{"a": 1 "b": 2}', "not valid JSON"),
        (b"{} /* open", "not valid JSON"),
        ("{}".encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_a_config_of_another_shape_is_refused(do, data, mend):
    write(FILES["cursor"], "").write_bytes(data)
    with pytest.raises(MemoError, match=mend):
        do("install", "cursor")


@every_host
def test_another_server_named_memo_is_left_alone(do, host):
    write(FILES[host], sample(host).replace("café", "memo").replace("npx", "memo_plugin"))
    with pytest.raises(MemoError, match="Rename or remove that server"):
        do("install", host)
    assert do("uninstall", host).edits == []


@every_host
def test_the_users_keys_survive_a_move(do, host):
    path = write(FILES[host], sample(host))
    do("install", host)
    old, new = {
        "codex": ('command = "/venv', 'cwd = "mine" # why\ncommand = "/venv'),
        "continue": ('command: "/venv', 'cwd: mine # why\n  command: "/venv'),
    }.get(host, ('"command": "/venv', '"cwd": "mine", // why\n"command": "/venv'))
    edited = text_of(write(FILES[host], text_of(path).replace(old, new)))
    assert do("install", host).edits == []
    do("install", host, python="/moved/python")
    assert servers(host, path)["memo"]["cwd"] == "mine"
    assert text_of(path) == edited.replace("/venv/python", "/moved/python")


def test_what_was_added_after_memo_survives_uninstalling(do):
    do("install", "codex")
    path, later = Path.home() / FILES["codex"], "\n# trusted\n[projects.a]\nlevel = 1\n"
    write(FILES["codex"], text_of(path) + '\n[mcp_servers.memo.env]\nA = "b"\n' + later)
    do("uninstall", "codex")
    assert everything() == {path: later.encode()}

    do("install", "cursor")
    path = Path.home() / FILES["cursor"]
    write(FILES["cursor"], text_of(path).replace("\n    }\n", '\n    },\n    "b": {}\n'))
    do("uninstall", "cursor")
    assert text_of(path) == '{\n  "mcpServers": {\n    "b": {}\n  }\n}\n'


def test_without_its_receipt_uninstalling_leaves_an_empty_section(do, home):
    do("install", "cursor")
    (home / "hosts" / "cursor.json").write_text("damaged")
    do("uninstall", "cursor")
    assert json.loads(text_of(Path.home() / FILES["cursor"])) == {"mcpServers": {}}


@hooked
def test_hooks_join_those_of_other_tools(do, home, host):
    path = write(HOOK_FILES[host], OTHER_HOOKS)
    do("install", host)
    assert text_of(path) == OTHER_HOOKS
    assert ("/hooks" in " ".join(do("install", host, hooks=True).advice)) == (host == "codex")
    assert do("install", host, hooks=True).edits == do("install", host).edits == []
    do("install", host, python="/moved/python")
    for event, other, job in [("SessionStart", "greet", "start"), ("PreToolUse", "guard", "edit")]:
        words = ["/moved/python", "-P", "-m", "memo_plugin.hosts.hook", job, str(home), host]
        first, ours = commands(path, event)
        assert first == other and f"{shlex.join(words)} " in ours
    start, edit, failed = (groups[-1] for groups in json.loads(text_of(path))["hooks"].values())
    assert start["matcher"] == "startup|resume|clear|compact" + ("" if host == "codex" else "|fork")
    tools = "apply_patch|Edit|Write" if host == "codex" else "Edit|MultiEdit|Write"
    assert (edit["matcher"], edit["hooks"][0]["timeout"]) == (tools, 10)
    event, shells = FAILURES[host]
    assert failed["matcher"] == shells
    [ours] = commands(path, event)
    assert shlex.join([*words[:4], "failed", *words[5:]]) + " " in ours
    do("install", host, hooks=False)
    assert text_of(path) == OTHER_HOOKS
    do("install", host, hooks=True)
    do("uninstall", host)
    assert everything() == {path: OTHER_HOOKS.encode()}


@hooked
def test_older_hooks_gain_the_third_only_when_asked(do, host):
    do("install", host, hooks=True)
    path, (event, _) = Path.home() / HOOK_FILES[host], FAILURES[host]
    data = json.loads(text_of(path))
    del data["hooks"][event]
    write(HOOK_FILES[host], json.dumps(data))
    assert do("install", host).edits == []
    do("install", host, hooks=True)
    assert len(commands(path, event)) == 1


@hooked
def test_a_hook_in_memos_group_stays(do, host):
    do("install", host, hooks=True)
    path = Path.home() / HOOK_FILES[host]
    data = json.loads(text_of(path))
    data["hooks"]["PreToolUse"][0]["hooks"].append({"command": "guard"})
    write(HOOK_FILES[host], json.dumps(data))
    do("uninstall", host)
    assert commands(path, "PreToolUse") == ["guard"]
    assert "memo" not in text_of(path)


@hooked
def test_broken_hooks_stop_only_a_setup_that_needs_them(do, host):
    path = write(HOOK_FILES[host], "{oops")
    with pytest.raises(MemoError, match="not valid JSON"):
        do("install", host, hooks=True)
    assert everything() == {path: b"{oops"}
    assert do("install", host).edits


@pytest.mark.parametrize("host", ["vscode", "continue", "roo", "zed", "kimi-cli"])
def test_a_host_without_hooks_says_so(do, host):
    assert "no hooks" in do("install", host, hooks=True).advice[-1]


@every_host
def test_any_path_survives(do, host, tmp_path):
    python, home = "D:\\工作 区\\café-app\\🐍 it's\\python.exe", tmp_path / "工作 区" / "café #1"
    path = write(FILES[host], sample(host))
    do("install", host, python=python, home=home)
    entry = servers(host, path)["memo"]
    assert (entry["command"], entry["args"][5]) == (python, str(home))


@hooked
@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
def test_a_shell_gets_the_hooks_words_in_an_ascii_locale(host, tmp_path):
    python = write("工作 区/it's $HOME/python", '#!/bin/sh\nprintf "%s\\n" "$@"\n')
    python.chmod(0o700)
    home = tmp_path / "café & co"
    apply(HOSTS[host].install(Setup(home=home, python=str(python), hooks=True)).edits)
    [command] = commands(Path.home() / HOOK_FILES[host], "SessionStart")
    printed = subprocess.check_output(["/bin/sh", "-c", command], env={"LC_ALL": "C"}).decode()
    assert printed.splitlines()[3:] == ["start", str(home), host]


def test_hooks_on_windows():
    words = ["D:\\工作 区\\python.exe", "-P", "C:\\O'Neil"]
    direct = {"command": words[0], "args": words[1:]}
    assert hook_command(words, "win32", Launch(windows="args")) == direct
    quoted = "& 'D:\\工作 区\\python.exe' '-P' 'C:\\O''Neil'"
    quiet = " 2>$null; exit 0; trap { continue }"
    assert hook_command(words, "win32", Launch()) == {"command": quoted + quiet}
    bare = ["C:\\py.exe", "-P"]
    assert hook_command(bare, "win32", Launch())["command"] == "C:\\py.exe -P"
    assert hook_command(bare, "win32", POWERSHELL)["command"] == "C:\\py.exe -P" + quiet


@pytest.mark.parametrize(
    ("platform", "folder"),
    [("linux", ".config"), ("darwin", "Library/Application Support"), ("win32", ".")],
)
def test_vs_code_and_its_cline_extension_are_found(monkeypatch, platform, folder):
    pretend(monkeypatch, platform)
    profile = Path.home() / folder / "Code" / "User"
    extension = profile / "globalStorage" / "saoudrizwan.claude-dev"
    extension.mkdir(parents=True)
    assert [name for name, host in HOSTS.items() if host.present()] == ["vscode", "cline"]
    assert HOSTS["vscode"].files() == [profile / "mcp.json"]
    assert HOSTS["cline"].files() == [extension / "settings" / "cline_mcp_settings.json"]


@pytest.mark.parametrize(
    ("host", "variable", "names"),
    [
        ("claude-code", "CLAUDE_CONFIG_DIR", [".claude.json", "settings.json"]),
        ("codex", "CODEX_HOME", ["config.toml", "hooks.json"]),
        ("cline", "CLINE_MCP_SETTINGS_PATH", ["."]),
        ("cline", "CLINE_DIR", ["data/settings/cline_mcp_settings.json"]),
        ("cline", "CLINE_DATA_DIR", ["settings/cline_mcp_settings.json"]),
        ("continue", "CONTINUE_GLOBAL_DIR", ["mcpServers/memo.yaml"]),
    ],
)
def test_a_hosts_variable_moves_its_files(do, monkeypatch, tmp_path, host, variable, names):
    monkeypatch.setenv(variable, str(tmp_path / "moved"))
    *edits, _receipt = do("install", host, hooks=host != "cline").edits
    assert [edit.path for edit in edits] == [tmp_path / "moved" / name for name in names]


def random_jsonc(rng):
    def gap():
        pieces = ["", "", " ", "\t", "\n", "\r\n", "\n  ", "/* , } */", '// "memo" {\n', "/*\n*/"]
        return "".join(rng.choices(pieces, k=rng.randrange(3)))

    def container(marks, items):
        body = ",".join(gap() + item + gap() for item in items)
        return marks[0] + body + rng.choice(["", ","] if items else [""]) + gap() + marks[1]

    def members(pairs):
        chosen = rng.sample(pairs, rng.randrange(len(pairs) + 1))
        return container("{}", [f'"{name}"{gap()}:{gap()}{value}' for name, value in chosen])

    def other():
        return rng.choice(["1.5e3", "null", '"// \\" 缓存"', members([("x", "[1,]")])])

    def groups():
        return container("[]", [members([("matcher", '"a"')]) for _ in range(rng.randrange(3))])

    hooks = members([("SessionStart", groups()), ("PreToolUse", groups()), ("Stop", groups())])
    listed = members([("a", other()), ("b", other())])
    return gap() + members([("mcpServers", listed), ("hooks", hooks), ("c", other())]) + gap()


def test_install_then_uninstall_restores_any_jsonc():
    setup, path = Setup(home=Path("home"), python="python", hooks=True), Path("any.json")
    entry = server_entry(setup, "cursor")
    hooks = [START, Hook("edit", "PreToolUse", "Edit")]
    for seed in range(400):
        original, trace = random_jsonc(random.Random(seed)), Trace()
        config = Jsonc(path, original, trace)
        add_server(config, "mcpServers", dict, entry, {})
        set_hooks(config, setup, "codex", hooks)
        config = Jsonc(path, config.result(), trace)
        assert config.get(("mcpServers", "memo")) == entry, seed
        assert config.text.count(HOOK_MODULE) == 2, seed
        remove_server(config, "mcpServers")
        remove_hooks(config, hooks)
        assert config.result() == original, seed


def test_setup_serves_every_host_that_is_found(capsys, home):
    for host, name in FILES.items():
        write(name, sample(host))
    before = everything()
    assert main(["setup", "--dry-run", "--hooks"]) == 0
    shown = capsys.readouterr().out
    assert shown.count("goes to the model provider") == len(HOSTS)
    assert "memo_plugin.hosts.hook start" in shown
    assert (everything(), home.exists()) == (before, False)

    assert main(["setup", "--yes", "--hooks"]) == 0
    assert servers("codex", Path.home() / FILES["codex"])["memo"]["command"] == sys.executable
    assert main(["doctor"]) == 0
    assert main(["setup", "--yes", "--no-hooks"]) == 0
    assert not any((Path.home() / name).exists() for name in HOOK_FILES.values())
    assert main(["uninstall", "--yes"]) == 0
    assert {path: data for path, data in everything().items() if home not in path.parents} == before
    assert (home / "sources.json").exists()


@pytest.mark.parametrize("text", ['{"key":"hunter2"}', '{\n  "key": "hunter2"\n}\n'])
def test_setup_does_not_show_a_neighbours_secret(capsys, text):
    write(FILES["cursor"], text)
    assert main(["setup", "cursor", "--dry-run"]) == 0
    shown = capsys.readouterr().out
    assert "memo_plugin" in shown
    assert "hunter2" not in shown


@pytest.mark.parametrize(
    ("host", "file"), [("claude-code", ".claude/settings.json"), ("dsh", ".dsh/cordis.patch.yml")]
)
def test_uninstalling_keeps_a_link_and_cleans_its_target(cli, tmp_path, host, file):
    cli("setup", host, "--hooks", "--yes")
    link, target = Path.home() / file, tmp_path / "dotfile"
    link.symlink_to(link.rename(target))
    cli("uninstall", host, "--yes")
    assert link.is_symlink() and target.read_text().strip() in ("{}", "[]")

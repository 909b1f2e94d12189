"""A home of format 1 holds receipts of what setup wrote, by which uninstalling still undoes it."""

import os
import sys
from pathlib import Path

import pytest

from tests.manual.world import (
    has,
    run,
    write,
)

ARGS = '["-P", "-m", "memo_plugin", "mcp", "--home", "@HOME@", "--host", "@HOST@"]'
SERVER = """\
{
  "mcpServers": {
    "memo": {
      "command": "@PYTHON@",
      "args": @ARGS@
    }
  }
}
"""
TYPED = SERVER.replace('      "command"', '      "type": "stdio",\n      "command"')
HOOKS = """\
{
  "hooks": {
    "SessionStart": [
      {
        "matcher": "startup|resume|clear|compact",
        "hooks": [
          {
            "type": "command",
            "command": "@PYTHON@ -P -m memo_plugin.hosts.hook start @HOME@ @HOST@",
            "timeout": 10
          }
        ]
      }
    ],
    "PreToolUse": [
      {
        "matcher": "Edit|MultiEdit|Write",
        "hooks": [
          {
            "type": "command",
            "command": "@PYTHON@ -P -m memo_plugin.hosts.hook edit @HOME@ @HOST@",
            "timeout": 10
          }
        ]
      }
    ]
  }
}
"""
TOML = '# mine\nmodel = "o9"\n\n[mcp_servers.memo]\ncommand = "@PYTHON@"\nargs = @ARGS@\n'
YAML = 'name: Mine\nmcpServers:\n  - name: "memo"\n    command: "@PYTHON@"\n    args: @ARGS@\n'
PATCH = """\
# Patches for every profile of the DeepSeek Harness.
- insert:
    - id: "memo-plugin"
      name: "./memo-plugin/bridge.mjs"
      config: {"python": "@PYTHON@", "home": "@HOME@", "hooks": "on"}
"""
ADDED = '{"containers":{"mcpServers":null}}'
MADE = r'{"created":true,"seed":"{}\n","containers":{"mcpServers":null,"":"{}"}}'
MADE_HOOKS = (
    r'{"created":true,"seed":"{}\n","containers":'
    '{"hooks.SessionStart":null,"hooks":null,"":"{}","hooks.PreToolUse":null}}'
)
APPLICATIONS = "Library/Application Support" if sys.platform == "darwin" else ".config"
#: Each file's text before `memo setup HOST --hooks`, its text afterwards, and its receipt.
WRITTEN = {
    "claude-code": {
        ".claude.json": ('{\n  "theme": "dark"\n}\n', '{\n  "theme": "dark",' + TYPED[1:], ADDED),
        ".claude/settings.json": (None, HOOKS, MADE_HOOKS),
    },
    "codex": {
        ".codex/config.toml": ('# mine\nmodel = "o9"\n', TOML, ADDED.replace("Serv", "_serv")),
        ".codex/hooks.json": (None, HOOKS.replace("Edit|Multi", "apply_patch|"), MADE_HOOKS),
    },
    "cursor": {".cursor/mcp.json": (None, SERVER, MADE)},
    "vscode": {
        f"{APPLICATIONS}/Code/User/mcp.json": (
            None,
            TYPED.replace("mcpServers", "servers"),
            MADE.replace("mcpServers", "servers"),
        )
    },
    "cline": {".cline/data/settings/cline_mcp_settings.json": (None, SERVER, MADE)},
    "continue": {".continue/config.yaml": ("name: Mine\n", YAML, ADDED)},
    "dsh": {
        ".dsh/cordis.patch.yml": (None, PATCH, None),
        # Setup only copies these two, so their first lines stand for them.
        ".dsh/memo-plugin/bridge.mjs": (None, "// Memo's door into the DeepSeek Harness.\n", None),
        ".dsh/memo-plugin/tools.json": (None, '[\n  {\n    "name": "memo_search"\n  }\n]\n', None),
    },
}


def frozen(host, home):
    """The text of each file that setup wrote, by its path."""
    values = {"@ARGS@": ARGS, "@PYTHON@": sys.executable, "@HOME@": str(home), "@HOST@": host}
    files, receipts = {}, []
    for name, (_, text, receipt) in WRITTEN[host].items():
        for mark, value in values.items():
            text = text.replace(mark, value)
        files[Path.home() / name] = text
        receipts += [f'"{Path.home() / name}":{receipt}'] if receipt else []
    if receipts:
        files[home / "hosts" / f"{host}.json"] = "{" + ",".join(receipts) + "}\n"
    return files


@pytest.mark.skipif(sys.platform == "win32", reason="the frozen files hold POSIX paths")
@pytest.mark.parametrize("again", [False, True], ids=["as it was", "set up again"])
@pytest.mark.parametrize("host", WRITTEN)
def test_uninstall_restores_the_hosts_files(host, again):
    user, files = Path.home(), frozen(host, Path(os.environ["MEMO_HOME"]))
    write(user, files)
    if again:
        run("setup", host)
        for path, text in files.items():
            for line in ("hosts.hook start", '"--host"', '"hooks": "on"'):
                assert path.suffix == ".mjs" or path.read_text().count(line) == text.count(line)
    has(run("uninstall", host), {"hosts": [{"host": host, "status": "changed"}]})
    left = {path: path.read_text("utf-8") for path in user.rglob("*") if path.is_file()}
    assert left == {user / name: text for name, (text, *_) in WRITTEN[host].items() if text}
    assert not any(path.exists() for path in files.keys() - left.keys())

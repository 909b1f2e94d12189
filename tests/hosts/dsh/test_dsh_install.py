import json
import subprocess
import sys

import pytest
from ruamel.yaml import YAML

import memo_plugin
from memo_plugin import MemoError
from memo_plugin.hosts.dsh import install
from memo_plugin.hosts.dsh.install import add_row, remove_row
from memo_plugin.model import Setup

ROW = {"id": "memo-plugin", "name": "./b.mjs", "config": {"python": 'D:\\工作 "区"\\python #1'}}
FILES = [
    None,
    "[]\n",
    "# mine\n[]\n# after\n",
    "# mine\r\n[]\r\n",
    "[] # none yet\n",
    "---\n- id: a  # why\n  disabled: true\n\n# the end\n...\n",
    "\ufeff- id: a\r\n  config: {x: 1}\r\n",
    "\ufeff[]\n",
    "  - id: a\n    config:\n      text: |\n        two\n        lines\n",
    "- id: a\n  config:\n    key: !!js process.env.KEY\n- insert:\n    - {id: b, name: ./b.js}\n",
    "- # a well-known row\n  id: a\n",
    "- id: a\n  config:\n# the end\n",
    '[{"id": "a", "disabled": true}]',
    '[\n  {"id": "a"},  # mine\n]\n',
]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("DSH_HOME", str(tmp_path / "dsh"))
    return tmp_path / "dsh"


def command(*arguments):
    line = [sys.executable, "-m", "memo_plugin", *arguments]
    return subprocess.run(line, capture_output=True, text=True, check=True).stdout


def rows(text):
    patches = YAML(typ="safe", pure=True).load(text.replace("!!js ", ""))
    return [row for item in patches for row in item.get("insert", ())]


@pytest.mark.parametrize("original", FILES)
def test_the_row_is_added_once_and_removed_without_trace(original, tmp_path):
    added = add_row(original, ROW, tmp_path)
    assert rows(added).count(ROW) == 1
    assert add_row(added, ROW, tmp_path) == added
    moved = add_row(added, ROW | {"config": {"python": "other"}}, tmp_path)
    assert [row["config"] for row in rows(moved) if row["id"] == ROW["id"]] == [{"python": "other"}]
    assert remove_row(added, ROW["id"], tmp_path) == original
    assert remove_row(original, ROW["id"], tmp_path) == original


@pytest.mark.parametrize("original", ["", "# only a comment", "- id: a"])
def test_what_is_left_is_always_a_list(original, tmp_path):
    left = remove_row(add_row(original, ROW, tmp_path), ROW["id"], tmp_path)
    assert left.startswith(original) and rows(left) == []


def test_what_the_user_added_since_is_kept(tmp_path):
    theirs = "    - id: theirs\n      name: ./t.js\n# note\n- id: a\n"
    added = add_row("[]\n", ROW, tmp_path) + "      disabled: true\n" + theirs
    assert add_row(added, ROW, tmp_path) == added
    assert remove_row(added, ROW["id"], tmp_path) == "- insert:\n" + theirs


@pytest.mark.parametrize("text", [b"- id: [a\n", b"id: a\n", b"[]\n- id: a\n", b"\xff\xfe["])
def test_a_file_that_does_not_parse_is_refused_by_name(folder, home, text):
    folder.mkdir()
    (folder / "cordis.patch.yml").write_bytes(text)
    with pytest.raises(MemoError, match=r"cordis\.patch\.yml"):
        install.install(Setup(home=home, python=sys.executable))


def test_setup_twice_then_uninstall(folder, home):
    def files():
        return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}

    (folder / "memo").mkdir(parents=True)
    (folder / "memo" / "notes.jsonl").write_text('{"time": 1, "text": "old", "tags": []}\n')
    (folder / "cordis.patch.yml").write_bytes(b"# mine\r\n- id: a\r\n  x: !!js 1 + 1\r\n")
    before = files()
    command("setup", "dsh", "--yes")
    installed = files()
    (row,) = rows((folder / "cordis.patch.yml").read_text())
    assert (folder / row["name"]).is_file() and row["config"]["home"] == str(home)
    command("setup", "dsh", "--yes")
    assert files() == installed
    command("uninstall", "dsh", "--yes")
    assert files() == before


@pytest.mark.parametrize("extra", [{}, {"failures": "on"}])
def test_an_earlier_registration_is_refreshed_and_can_be_removed(folder, home, extra):
    config = {"python": sys.executable, "home": str(home), "hooks": "on"}
    row = {"id": install.NAME, "name": f"./{install.NAME}/bridge.mjs", "config": config}
    path, bridge = folder / install.PATCH, folder / row["name"]

    def register():
        bridge.parent.mkdir(parents=True, exist_ok=True)
        bridge.write_text("// an earlier bridge")
        path.write_text(add_row(None, row | {"config": config | extra}, path))

    register()
    command("setup", "dsh", "--yes")
    assert rows(path.read_text()) == [row]
    assert bridge.read_bytes() == (install.bundle() / "bridge.mjs").read_bytes()
    register()
    command("uninstall", "dsh", "--yes")
    assert not path.exists() and not bridge.exists()


def test_setup_says_how_to_remove_dsh_memo(folder, home):
    setup = Setup(home=home, python=sys.executable)
    assert install.install(setup).advice == []
    (folder / "profiles" / "web").mkdir(parents=True)
    (folder / "profiles/web/package.json").write_text('{"dependencies": {"dsh-memo": "^0.13"}}')
    (folder / "cordis.patch.yml").write_text("- insert:\n    - id: memo\n      name: dsh-memo\n")
    bundled, patched = install.install(setup).advice
    assert "dsh plugin --profile web remove dsh-memo" in bundled
    assert str(folder / "cordis.patch.yml") in patched


def test_the_bundle_is_whole():
    manifest = json.loads((install.bundle() / "package.json").read_text())
    assert (manifest["name"], manifest["version"]) == (install.NAME, memo_plugin.__version__)
    (row,) = rows((install.bundle() / manifest["dsh"]["bundle"]["patch"]).read_text())
    assert row["id"] == install.NAME and (install.bundle() / row["name"]).is_file()

"""Plans ``memo setup dsh``: a copy of the bridge, its tools, and a row in the host's patch file.

That file is a list of patches, and a patch's ``insert`` is a list of rows, each with an ``id``.
Every byte of it but Memo's row stays as it was.
"""

import json
import re
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from typing import Any

from msgspec import Struct

from memo_plugin.arguments import declarations
from memo_plugin.errors import Invalid, Refused
from memo_plugin.hosts.config.client import installed
from memo_plugin.hosts.config.draft import read
from memo_plugin.hosts.config.splice import MEND, Unreadable
from memo_plugin.hosts.config.yaml import NotAList, YamlList
from memo_plugin.hosts.dsh.logs import home
from memo_plugin.model import Edit, Json, Plan, Setup

#: The row's id, and the folder under the host's home. ``memo`` is dsh-memo's.
NAME = "memo-plugin"
PATCH = "cordis.patch.yml"

#: Heads a file that setup created, so that uninstalling can delete it again.
_CREATED = "# Patches for every profile of the DeepSeek Harness.\n"


def present() -> bool:
    return installed([home()], "dsh")


def bundle() -> Path:
    """``patches/``: inside the package when installed, beside it in a checkout."""
    package = Path(__file__).resolve().parents[2]
    return package / "patches" if (package / "patches").is_dir() else package.parent / "patches"


def install(setup: Setup) -> Plan:
    folder = home()
    tools = json.dumps(declarations(setup.tools), indent=2, ensure_ascii=False)
    config = {"python": setup.python, "home": str(setup.home)}
    had = _row_config(read(folder / PATCH), NAME, folder / PATCH)
    if setup.hooks or (setup.hooks is None and had.get("hooks") == "on"):
        config["hooks"] = "on"
    row = {"id": NAME, "name": f"./{NAME}/bridge.mjs", "config": config}
    patched = add_row(read(folder / PATCH), row, folder / PATCH)
    # A copy, because some hosts do not boot once a row's file has gone with its virtualenv.
    # The row comes last, because a running host loads it at once.
    edits = _changes(
        (folder / NAME / "bridge.mjs", read(bundle() / "bridge.mjs"), "copy the bridge"),
        (folder / NAME / "tools.json", tools + "\n", "list the tools"),
        (folder / PATCH, patched, "add Memo's row"),
    )
    return Plan(edits=edits, advice=_clashes(folder))


def uninstall(setup: Setup) -> Plan:
    folder = home()
    patches = remove_row(read(folder / PATCH), NAME, folder / PATCH)
    if patches is None and (folder / PATCH).is_symlink() and (folder / PATCH).exists():
        patches = "[]\n"  # deleting a link would leave Memo's row in its target
    edits = _changes(
        (folder / PATCH, patches, "remove Memo's row"),
        (folder / NAME / "bridge.mjs", None, "remove the bridge"),
        (folder / NAME / "tools.json", None, "remove the list of tools"),
    )
    advice = [f"Memo is also a bundle. Run `{command}`." for command in _removals(folder, NAME)]
    return Plan(edits=edits, advice=advice)


def _changes(*wanted: tuple[Path, str | None, str]) -> list[Edit]:
    return [
        Edit(path=path, text=text, purpose=why) for path, text, why in wanted if read(path) != text
    ]


def _removals(folder: Path, package: str) -> list[str]:
    """The commands that remove a package from each profile that has it."""
    commands = []
    for manifest in sorted(folder.glob("profiles/*/package.json")):
        with suppress(OSError):
            if f'"{package}"'.encode() in manifest.read_bytes():
                commands.append(f"dsh plugin --profile {manifest.parent.name} remove {package}")
    return commands


def _clashes(folder: Path) -> list[str]:
    clash = "dsh-memo is still installed, and its tools have the same names as Memo's."
    kept = "Its notes are taken over."
    advice = [f"{clash} Run `{command}`. {kept}" for command in _removals(folder, "dsh-memo")]
    for path in [folder / PATCH, *sorted(folder.glob(f"profiles/*/{PATCH}"))]:
        with suppress(OSError):
            lines = (line.partition(b"#")[0] for line in path.read_bytes().splitlines())
            if any(re.search(rb"name\W[^,]*\bdsh-memo\b", line) for line in lines):
                advice.append(f"{clash} Remove its row from {path}. {kept}")
    twice = "Memo is also a bundle, and would load twice."
    return advice + [f"{twice} Run `{command}`." for command in _removals(folder, NAME)]


class _Found(Struct):
    row: Json
    #: The patch's position in the file, and the row's position in the patch.
    patch: int
    position: int


def add_row(text: str | None, row: Json, path: Path) -> str:
    """The text with this row inserted, in place of any other with its id."""
    text = _CREATED if text is None else text
    while found := _find(patches := _parse(text, path), row["id"]):
        # The user may have added keys, such as ``disabled``, which must stay.
        if all(found.row.get(key) == value for key, value in row.items()):
            return text
        text = _cut(patches, found, path)
    patch = {"insert": [row]}
    return _verified(patches.appended(patch), [*patches.items, patch], path)


def _row_config(text: str | None, name: str, path: Path) -> Json:
    """The config of the row with this id, if there is one."""
    found = _find(_parse(text, path), name) if text else None
    value = found.row.get("config") if found else None
    return value if isinstance(value, dict) else {}


def remove_row(text: str | None, name: str, path: Path) -> str | None:
    """The text without the row of this id, or ``None`` if there should be no file."""
    if text is None or name not in text:
        return text
    while found := _find(patches := _parse(text, path), name):
        text = _cut(patches, found, path)
    return None if text == f"{_CREATED}[]\n" else text


def _parse(text: str, path: Path) -> YamlList:
    try:
        return YamlList(text)
    except Unreadable as error:
        where = f" at line {error.line}" if error.line else ""
        raise Invalid(f"{path} is not valid YAML{where}.", culprit=path, hint=MEND) from None
    except NotAList:
        raise Invalid(f"{path} must hold a list of patches.", culprit=path, hint=MEND) from None


def _find(patches: YamlList, name: str) -> _Found | None:
    for number, patch in enumerate(patches.items):
        if isinstance(patch, dict) and isinstance(patch.get("insert"), list):
            for position, row in enumerate(patch["insert"]):
                if isinstance(row, dict) and row.get("id") == name:
                    return _Found(row, number, position)
    return None


def _cut(patches: YamlList, found: _Found, path: Path) -> str:
    """The text without a row, and without its patch if that holds nothing else."""
    expected = deepcopy(patches.items)
    del expected[found.patch]["insert"][found.position]
    if expected[found.patch] == {"insert": []}:
        del expected[found.patch]
        return _verified(patches.without((found.patch,)), expected, path)
    return _verified(patches.without((found.patch, "insert", found.position)), expected, path)


def _verified(text: str, expected: list[Any], path: Path) -> str:
    """A file that is broken or has no list stops the host from booting, so each edit is checked."""
    with suppress(Unreadable, NotAList):
        patches = YamlList(text)
        if patches.written and patches.items == expected:
            return text
    hint = "Write it as a plain list and try again."
    raise Refused(f"Cannot edit {path} safely.", culprit=path, hint=hint)

"""Plans ``memo setup dsh``: a copy of the bridge, its tools, and a row in the host's patch file."""

import json
import re
import shutil
from contextlib import suppress
from pathlib import Path

from memo_plugin.errors import MemoError
from memo_plugin.formats.arguments import declarations
from memo_plugin.hosts.dsh import patch
from memo_plugin.hosts.dsh.logs import home
from memo_plugin.model import Edit, Host, Plan, Setup

#: The row's id, and the folder under the host's home. ``memo`` is dsh-memo's.
NAME = "memo-plugin"
PATCH = "cordis.patch.yml"


def present() -> bool:
    return home().is_dir() or shutil.which("dsh") is not None


def bundle() -> Path:
    """``patches/``: inside the package when installed, beside it in a checkout."""
    package = Path(__file__).resolve().parents[2]
    return package / "patches" if (package / "patches").is_dir() else package.parent / "patches"


def install(setup: Setup) -> Plan:
    folder = home()
    tools = json.dumps(declarations(setup.tools), indent=2, ensure_ascii=False)
    config = {"python": setup.python, "home": str(setup.home)}
    had = patch.config(_text(folder / PATCH), NAME, folder / PATCH)
    if setup.hooks or (setup.hooks is None and had.get("hooks") == "on"):
        config["hooks"] = "on"
    row = {"id": NAME, "name": f"./{NAME}/bridge.mjs", "config": config}
    patched = patch.add(_text(folder / PATCH), row, folder / PATCH)
    # A copy, because some hosts do not boot once a row's file has gone with its virtualenv.
    # The row comes last, because a running host loads it at once.
    edits = _changes(
        (folder / NAME / "bridge.mjs", _text(bundle() / "bridge.mjs"), "copy the bridge"),
        (folder / NAME / "tools.json", tools + "\n", "list the tools"),
        (folder / PATCH, patched, "add Memo's row"),
    )
    return Plan(edits=edits, advice=_clashes(folder))


def uninstall(setup: Setup) -> Plan:
    folder = home()
    patches = patch.remove(_text(folder / PATCH), NAME, folder / PATCH)
    if patches is None and (folder / PATCH).is_symlink() and (folder / PATCH).exists():
        patches = "[]\n"  # deleting a link would leave Memo's row in its target
    edits = _changes(
        (folder / PATCH, patches, "remove Memo's row"),
        (folder / NAME / "bridge.mjs", None, "remove the bridge"),
        (folder / NAME / "tools.json", None, "remove the list of tools"),
    )
    advice = [f"Memo is also a bundle. Run `{command}`." for command in _removals(folder, NAME)]
    return Plan(edits=edits, advice=advice)


def _text(path: Path) -> str | None:
    try:
        return path.read_bytes().decode()  # bytes, to keep the line endings
    except FileNotFoundError:
        return None
    except (OSError, UnicodeDecodeError) as error:
        raise MemoError(f"Cannot read {path} ({error}). Mend it and try again.") from None


def _changes(*wanted: tuple[Path, str | None, str]) -> list[Edit]:
    return [
        Edit(path=path, text=text, purpose=why) for path, text, why in wanted if _text(path) != text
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


HOST = Host(
    name="dsh",
    title="DeepSeek Harness",
    present=present,
    install=install,
    uninstall=uninstall,
    clients=("dsh", "deepseek"),
)

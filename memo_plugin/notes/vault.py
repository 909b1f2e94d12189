"""Notes as an Obsidian vault: a page for each note, and one for each thing they are about.

A page carries a checksum of its name and contents. That tells Memo's pages from the user's files,
copies and edits without a list that could be lost.
"""

import json
import re
import unicodedata
from collections.abc import Iterator
from hashlib import blake2b
from pathlib import Path

from memo_plugin import files
from memo_plugin.errors import MemoError
from memo_plugin.model import Json

_NOTES, _ABOUT = "notes", "about"
_SEAL = re.compile(rb"---\nmemo: \"([0-9a-f]{16})\"\n")
_FIELDS = ("id", "kind", "date", "author", "scope", "project", "sessionId", "tags", "about")
_MAX_PAGE_BYTES = 2**24


def export(notes: list[Json], folder: Path) -> Json:
    """Make the folder show these notes, which are given as the listing gives them."""
    if folder.exists() and not folder.is_dir():
        raise MemoError(f"{folder} is a file. Name a folder for the vault.")
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    pages = dict(_pages(notes))
    report: Json = {"notes": len(notes), "written": 0, "removed": 0}
    warnings = []
    for name, path in _existing(folder):
        data = b"" if name in pages else _contents(path)
        if _is_ours(name, data):
            path.unlink()
            report["removed"] += 1
        elif _SEAL.match(data.replace(b"\r\n", b"\n")):
            warnings.append(f"{path} is no longer wanted, but was edited, so it is left alone.")
    for name, body in pages.items():
        path, page = folder / name, _sealed(name, body.encode(errors="replace"))
        old = _contents(path)
        if (path.exists() or path.is_symlink()) and not _is_ours(name, old):
            warnings.append(f"{path} is not as Memo wrote it. Move it away to get Memo's page.")
        elif old != page:
            path.parent.mkdir(mode=0o700, exist_ok=True)
            files.write(path, page, durable=False)
            report["written"] += 1
    return report | ({"warnings": warnings} if warnings else {})


def _existing(folder: Path) -> Iterator[tuple[str, Path]]:
    for part in (_NOTES, _ABOUT):
        for path in sorted((folder / part).glob("*.md")):
            yield f"{part}/{unicodedata.normalize('NFC', path.name)}", path


def _contents(path: Path) -> bytes:
    if path.is_symlink() or not path.is_file() or path.stat().st_size > _MAX_PAGE_BYTES:
        return b""
    return path.read_bytes()


def _sealed(name: str, body: bytes) -> bytes:
    checksum = blake2b(name.encode() + b"\0" + body, digest_size=8).hexdigest()
    return f'---\nmemo: "{checksum}"\n'.encode() + body


def _is_ours(name: str, data: bytes) -> bool:
    data = data.replace(b"\r\n", b"\n")  # git on Windows changes the line ends
    seal = _SEAL.match(data)
    return seal is not None and data == _sealed(name, data[seal.end() :])


def _name(part: str, words: str, identity: str) -> str:
    """Valid on every file system and in a link. The hash parts names that read the same."""
    plain = unicodedata.normalize("NFC", words[:200].lower())
    slug = "-".join(re.findall(r"[^\W_]+", plain))[:48].strip("-") or "untitled"
    mark = blake2b(identity.encode(errors="replace"), digest_size=5).hexdigest()
    return f"{part}/{slug}-{mark}"


def _about_name(thing: str) -> str:
    return _name(_ABOUT, thing.casefold(), thing.casefold())


def _link(name: str, label: str) -> str:
    label = " ".join(re.sub(r"[\[\]|#^<>`\\%$\0-\x1f]", " ", label).split())
    return f"[[{name}|{label[:80].strip() or 'untitled'}]]"


def _literal(text: str) -> str:
    """Text that Obsidian takes for no link, tag, embed or HTML."""
    rows = text.splitlines()
    if len(rows) > 1:
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        return "\n".join([f"{fence}text", *rows, fence])
    return re.sub(r"[\\`*_\[\]<>#|~=$%^&]|^[-+]", r"\\\g<0>", text.strip())


def _yaml(value: object) -> str:
    """JSON is YAML, once the characters that only YAML forbids are escaped."""
    text = json.dumps(value, ensure_ascii=False)
    return re.sub(
        "[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]", lambda c: f"\\u{ord(c[0]):04x}", text
    )


def _pages(notes: list[Json]) -> Iterator[tuple[str, str]]:
    names = {note["id"]: _name(_NOTES, note["text"], note["id"]) for note in notes}
    links = {note["id"]: _link(names[note["id"]], note["text"]) for note in notes}
    things: dict[str, tuple[str, list[str]]] = {}
    for note in notes:
        yield f"{names[note['id']]}.md", _note_page(note, links)
        row = f"- {note['date']} {links[note['id']]}"
        if "replacedBy" in note:
            row += " (replaced)"
        for thing in note.get("about", ()):
            things.setdefault(_about_name(thing), (thing, []))[1].append(row)
    for name, (thing, rows) in things.items():
        head = [f"about: {_yaml(thing)}", "---", "", f"# {_literal(' '.join(thing.split()))}", ""]
        yield f"{name}.md", "\n".join([*head, *dict.fromkeys(rows), ""])


def _note_page(note: Json, links: dict[str, str]) -> str:
    fields = {name: note[name] for name in _FIELDS if note.get(name)}
    fields["status"] = "replaced" if "replacedBy" in note else "current"
    if "tags" in fields:  # Obsidian's tags hold no spaces
        fields["tags"] = ["-".join(tag.split()) for tag in note["tags"]]
    rows = [
        f"- {label}: {links[note[field]]}"
        for field, label in (("replaces", "Replaces"), ("replacedBy", "Replaced by"))
        if note.get(field) in links
    ]
    rows += [f"- About: {_link(_about_name(thing), thing)}" for thing in note.get("about", ())]
    front = [f"{name}: {_yaml(value)}" for name, value in fields.items()]
    return "\n".join([*front, "---", "", _literal(note["text"]), "", *rows]).rstrip() + "\n"

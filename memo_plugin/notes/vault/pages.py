"""Writing pages.

A page carries a checksum of its name and contents. That tells Memo's pages from the user's files,
copies and edits without a list that could be lost. It also carries the mark of what it showed, by
which a page that was only renamed or saved in another style is known to be unedited.
"""

import json
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import datetime
from hashlib import blake2b

from memo_plugin.model import Json
from memo_plugin.notes.log import Note, listed, redacted
from memo_plugin.notes.trails import Notes
from memo_plugin.notes.vault.form import PROPERTIES, Form, as_shown, tag
from memo_plugin.text import controls
from memo_plugin.text.times import day, end_of_day

NOTES, ABOUT = "notes", "about"
SEAL = re.compile(rb"---\nmemo: \"([0-9a-f]{16})\"\n")
MAX_PAGE_BYTES = 2**24


def records(notes: Notes, patterns: Sequence[str], erased: Collection[str] = ()) -> list[Json]:
    """What the pages show of the current and replaced notes of every project, newest first."""
    shown = sorted(notes.shown(None), key=lambda note: note.time)
    return [
        record(notes, redacted(note, patterns)) for note in reversed(shown) if note.id not in erased
    ]


def record(notes: Notes, note: Note, *, alone: bool = False) -> Json:
    """``alone`` is for a note that is not saved yet, and so has no trail."""
    successor = None if alone else notes.successor(note)
    fields = {
        "id": note.id,
        "text": note.text,
        "kind": note.kind,
        "date": day(note.time),
        "author": note.author or "person",
        "member": note.member,
        "scope": "project" if note.project else "global",
        "project": note.project,
        "sessionId": note.session,
        "tags": note.tags,
        "about": note.about,
        "expires": note.expires and _moment(note.expires),
        "evidence": note.evidence,
        "links": note.links,
        "replaces": note.replaces,
        "replacedBy": successor and successor.id,
        "rivals": [] if alone else [rival.id for rival in notes.rivals(note)],
    }
    return {name: value for name, value in fields.items() if value}


def _moment(time: int) -> str:
    if time == end_of_day(time):
        return day(time)
    return datetime.fromtimestamp(time // 1000).isoformat()


def form_of(note: Json) -> Form:
    tags, about = listed(note.get("tags")), listed(note.get("about"))
    rest = (note.get(name, "") for name in ("expires", "project", "scope"))
    return Form(note["text"], note["kind"], tags, about, *rest)


def sealed(name: str, body: bytes) -> bytes:
    checksum = blake2b(name.encode() + b"\0" + body, digest_size=8).hexdigest()
    return f'---\nmemo: "{checksum}"\n'.encode() + body


def is_ours(name: str, data: bytes) -> bool:
    data = data.replace(b"\r\n", b"\n")  # git on Windows changes the line ends
    seal = SEAL.match(data)
    return seal is not None and data == sealed(name, data[seal.end() :])


def _name(part: str, words: str, identity: str) -> str:
    """Valid on every file system and in a link. The hash parts names that read the same."""
    plain = unicodedata.normalize("NFC", words[:200].lower())
    slug = "-".join(re.findall(r"[^\W_]+", plain))[:48].strip("-") or "untitled"
    return f"{part}/{slug}-{mark_in_name(identity)}"


def mark_in_name(identity: str) -> str:
    return blake2b(identity.encode(errors="replace"), digest_size=5).hexdigest()


def _about_name(thing: str) -> str:
    return _name(ABOUT, thing.casefold(), thing.casefold())


def _link(name: str, label: str) -> str:
    label = " ".join(re.sub(r"[\[\]|#^<>`\\%$]", " ", as_shown(label)).split())
    return f"[[{name}|{label[:80].strip() or 'untitled'}]]"


def _literal(text: str) -> str:
    """Text that Obsidian takes for no link, tag, embed or HTML."""
    text = as_shown(text)
    rows = text.split("\n")
    if len(rows) > 1:
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        return "\n".join([f"{fence}text", *rows, fence])
    return re.sub(r"[\\`*_\[\]<>#|~=$%^&]|^[-+]", r"\\\g<0>", text.strip())


def _yaml(value: object) -> str:
    """JSON is YAML, once the characters that only YAML forbids are escaped."""
    text = controls.escaped(json.dumps(value, ensure_ascii=False))
    return re.sub("[\ufeff\ufffe\uffff]", lambda c: f"\\u{ord(c[0]):04x}", text)


def default_name(note: Json) -> str:
    return _name(NOTES, note["text"], note["id"]) + ".md"


def render(notes: list[Json], names: Mapping[str, str] | None = None) -> Iterator[tuple[str, str]]:
    """Each page's name, and all of it that follows the seal. ``names`` are by the notes' ids."""
    names = names or {note["id"]: default_name(note) for note in notes}
    links = {note["id"]: _link(names[note["id"]][:-3], note["text"]) for note in notes}
    things: dict[str, tuple[str, list[str]]] = {}
    for note in notes:
        yield names[note["id"]], note_page(note, links)
        row = f"- {note['date']} {links[note['id']]}"
        if "replacedBy" in note:
            row += " (replaced)"
        for thing in note.get("about", ()):
            things.setdefault(_about_name(thing), (thing, []))[1].append(row)
    for name, (thing, rows) in things.items():
        head = [f"about: {_yaml(thing)}", "---", "", f"# {_literal(' '.join(thing.split()))}", ""]
        yield f"{name}.md", "\n".join([*head, *dict.fromkeys(rows), ""])


def note_page(note: Json, links: Mapping[str, str]) -> str:
    fields = {
        name: note[name]
        for name in (*PROPERTIES, "expires", "evidence", "member")
        if note.get(name)
    }
    fields["status"] = "replaced" if "replacedBy" in note else "current"
    fields["shown"] = form_of(note).mark
    if "tags" in fields:
        fields["tags"] = [tag(one) for one in note["tags"]]
    targets = [("Replaces", note.get("replaces", "")), ("Replaced by", note.get("replacedBy", ""))]
    targets += [("Rival", rival) for rival in note.get("rivals", ())]
    for link in note.get("links", ()):
        kind, _, target = link.partition(":")
        if re.fullmatch(r"[\w-]+", kind):
            targets.append((f"Link ({kind})", target))
    rows = [f"- {label}: {links[target]}" for label, target in targets if target in links]
    rows += [f"- About: {_link(_about_name(thing), thing)}" for thing in note.get("about", ())]
    front = [f"{name}: {_yaml(value)}" for name, value in fields.items()]
    return "\n".join([*front, "---", "", _literal(note["text"]), "", *rows]).rstrip() + "\n"

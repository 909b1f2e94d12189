"""One pass over a vault: take in what a person wrote, and then make the pages show the notes."""

import os
import re
import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from memo_plugin.errors import Invalid, MemoError, Refused
from memo_plugin.model import Json
from memo_plugin.notes.log import Note, redacted
from memo_plugin.notes.trails import Notes, earlier
from memo_plugin.notes.vault import form, intent, pages
from memo_plugin.notes.vault.folder import TRASH, Folder
from memo_plugin.store.withheld import fingerprint
from memo_plugin.text.redact import sanitize

#: A name that Memo made from a note's text, and that must therefore go when that text does.
MADE = re.compile(r"-[0-9a-f]{10}\b")


@dataclass
class Page:
    """A file as it was read. ``id`` is that of the note which it shows."""

    name: str
    text: str
    front: str
    body: str
    id: str
    #: The person began a new page with a heading that is more than its name.
    heading_is_text: bool = False


def with_own(name: str, body: str, page: Page | None, patterns: Sequence[str]) -> str:
    """A new page, with the heading, properties and remarks that the person gave the old one."""
    if page and page.id and page.name == name and (heading := _own_heading(page)):
        body = body.replace("\n---\n", f"\n---\n\n{sanitize(heading, patterns)}\n", 1)
    if page and (own := form.foreign(page.front)):
        lines = sanitize("\n".join(own), patterns)
        body = body.replace("\n---\n", f"\n{lines}\n---\n", 1)
    if page and (own := remarks(page)):
        body += "\n" + sanitize("\n".join(own), patterns) + "\n"
    return body


def _own_heading(page: Page) -> str:
    """Not one that repeats a name which Memo made earlier, since that text may have to go."""
    heading, rest = form.headed(page.body)
    if page.heading_is_text or not form.text_of(rest):
        return ""
    is_outdated = MADE.search(heading.lower()) and not form.repeats_name(heading, page.name)
    return "" if is_outdated else heading


def without(text: str, wanted: Collection[str], erased: Sequence[str]) -> str:
    """A page without the erased texts, or Memo's links to pages that are no longer wanted."""
    stems = {name.rpartition("/")[2][:-3] for name in wanted}
    text = "\n".join(
        line
        for line in text.split("\n")
        if not (row := form.ROW.fullmatch(line))
        or not MADE.search(row["target"])
        or row["target"].rpartition("/")[2] in stems
    )
    for words in erased:
        text = re.sub(rf"(?<!\w){re.escape(words)}(?!\w)", "[erased]", text)
    return text


def remarks(page: Page) -> list[str]:
    """What a person wrote on a subject's page, below its heading."""
    if page.id:
        return []
    lines = [line for line in page.body.split("\n") if not form.ROW.fullmatch(line)]
    heading = next((at for at, line in enumerate(lines) if line.startswith("# ")), len(lines))
    text = "\n".join(lines[:heading] + lines[heading + 1 :]).strip()
    return text.split("\n") if text else []


def unrelated(text: str, erased: str) -> list[str]:
    """The lines that are no rewording of an erased one: they share under half of the words."""

    def words(line: str) -> set[str]:
        return set(re.findall(r"[\u3040-\u9fff]|\w+", line.casefold()))

    def is_near(one: set[str], other: set[str]) -> bool:
        return bool(one and other) and 2 * len(one & other) >= min(len(one), len(other))

    theirs = [words(line) for line in form.as_shown(erased).split("\n")]
    return [line for line in text.split("\n") if not any(is_near(words(line), t) for t in theirs)]


#: Saves a form, given the note that its page showed and when it was saved. Returns the note's id.
Take = Callable[[form.Form, Note | None, int], str]
_LEFT = "left"
_CHECKSUM = re.compile("[0-9a-f]{16}")


@dataclass
class Mirror:
    """``whole`` says that new pages count in any folder, and not only in ``notes/``."""

    folder: Folder
    read: Callable[[], Notes]
    erased: Collection[str]
    patterns: Sequence[str]
    whole: bool
    take: Take
    #: By the fingerprint of its name, the note that a page showed after the last pass.
    showed: Mapping[str, str]
    #: The same, after this one.
    showing: dict[str, str] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)
    #: The warnings about pages in conflict, each with the id of the page's note if it has one.
    conflicts: dict[str, str] = field(default_factory=dict)
    #: Pages that hold nothing but a note, and pages that hold something which was not taken.
    _plain: list[Page] = field(default_factory=list)
    _held: list[Page] = field(default_factory=list)
    _subjects: dict[str, Page] = field(default_factory=dict)
    _moved: set[str] = field(default_factory=set)

    def take_in(self) -> None:
        notes = self.read()
        marks = {pages.mark_in_name(note_id): note_id for note_id in (*notes.by_id, *self.erased)}
        found = []
        for name in self.folder.stamps:
            try:
                text = form.decoded(self.folder.read(name))
            except MemoError as error:
                self._warn(name, "", error)
                continue
            front, body = form.halves(text)
            page = Page(name, text, front, body, form.scalar(front, "id"))
            if not _has_checksum(page) and page.id not in notes.by_id:
                page.id = "" if front else marks.get(name[-13:-3], "")  # known by its name
            found.append(page)
        # A note whose page was renamed or put in the trash has left its old name free.
        self._moved = {
            page.id for page in found if page.name.startswith(TRASH) or not MADE.search(page.name)
        }
        for page in found:
            try:
                self._sort(page, notes)
            except MemoError as error:
                self._held.append(page)
                self._warn(page.name, page.id, error)

    def _warn(self, name: str, note_id: str, error: MemoError) -> None:
        if not name.startswith(TRASH) and (self._takes_new(name) or note_id):
            self.warnings.append(f"{self.folder.path / name} is not taken in. {error}")
            if isinstance(error, intent.Conflict):
                self.conflicts[self.warnings[-1]] = note_id

    @cached_property
    def _tools(self) -> intent.Tools:
        return intent.Tools(self.folder.path)

    def _last_shown(self, page: Page, notes: Notes) -> Note | None:
        """An editor that still has a page open saves over the id that Memo has put on it."""
        note = notes.by_id.get(self.showed.get(fingerprint(page.name), ""))
        return note if note and notes.shows(note) and note.id not in self._moved else None

    def _takes_new(self, name: str) -> bool:
        aside = name.startswith((TRASH, f"{pages.ABOUT}/"))
        return name.startswith(f"{pages.NOTES}/") or (self.whole and not aside)

    def _sort(self, page: Page, notes: Notes) -> None:
        memo, old = form.scalar(page.front, "memo"), notes.by_id.get(page.id)
        if memo == _LEFT:
            raise Invalid(
                "It has your lines from a page that is gone.", hint="Delete `memo` to save it."
            )
        last = self._last_shown(page, notes)
        if not page.id and last and last.id in self.erased:
            page.id, old = last.id, last
        if not page.id:
            if _has_checksum(page) and not form.scalar(page.front, "kind"):
                self._subjects[page.name] = page
            elif last or (
                self._takes_new(page.name) and not self._tools.own(page.name, page.front)
            ):
                self._take_new(page, last)
            return
        if old is None and page.id not in self.erased:
            raise Invalid(
                "Its note is not in this home.", hint="Delete `memo` and `id` to save it anew."
            )
        if page.id in self.erased and old and self._is_edited(page, old, notes):
            self._leave(page, unrelated(form.text_of(page.body), old.text))
            return
        if page.id in self.erased and old:
            self._plain.append(page)
            return
        edit = self._edit(page, old, notes)
        if last and old and notes.shows(old) and old in earlier(last, notes.by_id):
            # It is a further save of one edit, or undoes it. A backup that is put back is older.
            if not edit and self.folder.saved(page.name) >= last.time:
                edit = pages.form_of(pages.record(notes, old))
            old = last
        if edit:
            if old is None or old.erased:
                raise Refused("It is an edited page of a note that was erased.", hint="Delete it.")
            if page.name.startswith(TRASH) or not notes.shows(old):
                raise Refused(
                    "Its note is hidden or excluded.", hint="Restore that, or delete the page."
                )
            intent.refuse_copy(page.name)
            intent.refuse_placeholders(edit.text, old.text)
            page.id = self.take(edit, old, self.folder.saved(page.name))
        self._plain.append(page)

    def _take_new(self, page: Page, last: Note | None) -> None:
        """``last`` is the note that an earlier save of the page gave."""
        copied = bool(form.scalar(page.front, "shown"))
        heading, rest = form.headed(page.body)
        page.heading_is_text = not (copied or form.repeats_name(heading, page.name))
        body = page.body if page.heading_is_text else rest
        if not (text := form.text_of(body) if copied else body.strip()):
            return
        before = last.text if last else ""
        intent.refuse_copy(page.name)
        intent.refuse_markers(page.text if copied else intent.without_code(page.text), before)
        intent.refuse_placeholders(f"{page.front}\n{text}", before)
        new = form.read(page.front, text)
        page.front = page.front if copied else form.displaced(page.front)
        page.id = self.take(new, last, self.folder.saved(page.name))
        self._plain.append(page)

    def _is_edited(self, page: Page, old: Note, notes: Notes) -> bool:
        try:
            return self._edit(page, old, notes) is not None
        except MemoError:
            return True

    def _edit(self, page: Page, old: Note | None, notes: Notes) -> form.Form | None:
        if pages.is_ours(page.name, page.text.encode()):
            return None
        if old and not old.erased:
            intent.refuse_markers(page.text, old.text)
        heading, rest = form.headed(page.body)
        body = rest if form.repeats_name(heading, page.name) else page.body
        found = form.read(page.front, form.text_of(body))
        if found.mark == form.scalar(page.front, "shown"):
            return None
        if old is None or old.erased:
            return found
        shown = pages.form_of(pages.record(notes, redacted(old, self.patterns)))
        if not page.front:
            found = shown._replace(text=found.text)
        clean = found._replace(text=sanitize(found.text, self.patterns))
        return None if clean.mark == shown.mark else found

    def _leave(self, page: Page, lines: list[str]) -> None:
        """Remove a page, but keep the person's own lines under a name that tells nothing."""
        if text := sanitize("\n".join(lines).strip(), self.patterns):
            name = f"{pages.NOTES}/left {os.urandom(3).hex()}.md"
            self.folder.write(name, f"---\nmemo: {_LEFT}\n---\n\n{text}\n".encode())
            self.warnings.append(f"{self.folder.path / name} has your lines from a removed page.")
        self.folder.remove(page.name)

    def show(self, notes: Notes, *, redacting: bool) -> int:
        """Write the pages. Returns how many notes they show."""
        shown = {one["id"]: one for one in pages.records(notes, self.patterns, self.erased)}
        names, sources = self._names(shown, notes)
        held, ids = {page.name for page in self._held}, {name: at for at, name in names.items()}
        found = {page.name: page for page in self._plain} | self._subjects
        wanted = dict(pages.render(list(shown.values()), names))
        for name, body in wanted.items():
            if name in found or (name not in held and name not in self.folder.stamps):
                source = sources.get(ids[name]) if name in ids else self._subjects.get(name)
                data = pages.sealed(
                    name, with_own(name, body, source, self.patterns).encode(errors="replace")
                )
                if name not in found or found[name].text.encode() != data:
                    self.folder.write(name, data)
        for name, page in found.items():
            if name in wanted:
                continue
            moved = sources.get(page.id) is page
            if page.id in shown and not moved and self._is_current_copy(page, shown[page.id]):
                self._scrub(page, wanted, notes, redacting)
            else:
                own = [] if moved else form.foreign(page.front) + remarks(page)
                old = notes.by_id.get(page.id)
                self._leave(page, unrelated("\n".join(own), old.text if old else ""))
        for page in self._held:
            self._scrub(page, wanted, notes, redacting)
        # A page that could not be taken this time is still the same page when it is mended.
        present = map(fingerprint, self.folder.stamps)
        self.showing = {key: self.showed[key] for key in present if self.showed.get(key) in shown}
        self.showing |= {fingerprint(name): at for at, name in names.items() if name in found}
        return len(shown)

    def _is_current_copy(self, page: Page, note: Json) -> bool:
        clean = sanitize(page.text, self.patterns) == page.text
        return clean and form.scalar(page.front, "shown") == pages.form_of(note).mark

    def _names(
        self, shown: dict[str, Json], notes: Notes
    ) -> tuple[dict[str, str], dict[str, Page]]:
        """A page stays where it is, since a person may have named it, or have it open."""
        defaults = {at: pages.default_name(note) for at, note in shown.items()}
        names: dict[str, str] = {}
        sources: dict[str, Page] = {}
        for page in sorted(self._plain, key=lambda page: page.name != defaults.get(page.id)):
            if page.id in shown and page.id not in sources and not page.name.startswith(TRASH):
                sources[page.id] = page
                trail = {defaults.get(note.id) for note in notes.trail(notes.by_id[page.id])}
                own = not MADE.search(page.name) and not re.search(r"[\[\]|#^]", page.name)
                own = own and sanitize(page.name, self.patterns) == page.name
                if own or unicodedata.normalize("NFC", page.name) in trail:
                    names[page.id] = page.name
        for page in self._held:
            if page.name == defaults.get(page.id):
                names.setdefault(page.id, page.name)
        taken = set(names.values())
        for at, name in defaults.items():
            names.setdefault(at, f"{name[:-3]}-earlier.md" if name in taken else name)
        return names, sources

    def _scrub(self, page: Page, wanted: Collection[str], notes: Notes, redacting: bool) -> None:
        """Clean a page that is not rewritten, and its name if that may tell what is gone."""
        gone = [note for note in notes.all if note.id in self.erased and note.text]
        texts = [one for note in gone for one in (note.text, form.as_shown(note.text)) if one]
        text = without(page.text, wanted, list(dict.fromkeys(texts)))
        text = sanitize(text, self.patterns) if redacting else text
        if text != page.text:
            self.folder.write(page.name, text.encode(), keep_time=True)
        tells = any(pages.mark_in_name(note.id) in page.name for note in gone)
        if tells or (redacting and text != page.text and MADE.search(page.name)):
            self.folder.rename(page.name, f"{pages.NOTES}/edited {os.urandom(3).hex()}.md")


def _has_checksum(page: Page) -> bool:
    """A person's own page may well have a property called ``memo``."""
    return bool(_CHECKSUM.fullmatch(form.scalar(page.front, "memo")))

"""Reading a page, in whatever style an editor saved it."""

import codecs
import re
import unicodedata
from hashlib import blake2b
from typing import NamedTuple

from memo_plugin.errors import Invalid, TooLarge
from memo_plugin.notes.log import listed
from memo_plugin.text import controls

#: The properties that Memo writes. Any other is the person's, and stays on the page.
PROPERTIES = ("id", "kind", "date", "author", "scope", "project", "sessionId", "tags", "about")
PROPERTIES_ADDED = ("expires", "evidence", "member", "status", "shown", "memo")
#: A line that Memo derives from other notes, and that is no part of a note's text.
ROW = re.compile(
    r"[-*] (?:(?:Replaces|Replaced by|Rival|About|Link \([\w-]+\)):|\d{4}-\d\d-\d\d) "
    r"\[\[(?P<target>[^|\]]*)\|[^\]]*\]\](?: \(replaced\))?\s*"
)
_FRONT = re.compile(r"\s*---[ \t]*\n(?=\s*(?:[^\n:]+:|#|---|<{7}))(.*?)^---[ \t]*$", re.S | re.M)
_KEY = re.compile(r"""["']?(\w[^:"']*)["']?\s*:""")
_FENCE = re.compile(r"(`{3,})text\s*")
_ESCAPE = re.compile(r"\\([-+\\`*_\[\]<>#|~=$%^&])")
_HEADING = re.compile(r"\s*(# [^\n]*)\n")
_MAX_FRONT_CHARS = 20_000


class Form(NamedTuple):
    """What a person can change on a page, spelled as the page spells it."""

    text: str
    kind: str
    tags: list[str]
    about: list[str]
    expires: str
    project: str
    scope: str

    @property
    def mark(self) -> str:
        """The same for two forms that differ only in style."""
        lines = [" ".join(line.split()) for line in as_shown(self.text).split("\n") if line.strip()]
        tags = sorted({tag(one) for one in self.tags})
        parts = [*lines, "", *tags, "", *sorted(self.about), "", *self[4:], self.kind]
        plain = unicodedata.normalize("NFC", "\0".join(parts))
        return "m" + blake2b(plain.encode(errors="replace"), digest_size=6).hexdigest()


def as_shown(text: str) -> str:
    """A note's text as its page has it."""
    return controls.harmless("\n".join(text.splitlines()))


def tag(name: str) -> str:
    """Obsidian's tags hold no spaces, and may be typed with their hash sign."""
    return "-".join(name.lstrip("#").split())


def decoded(data: bytes) -> str:
    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if wide else "utf-8")
    except UnicodeDecodeError:
        raise Invalid("It is not UTF-8 text.", hint="Save it as UTF-8.") from None
    if "\0" in text:
        raise Invalid("It is not UTF-8 text.", hint="Save it as UTF-8.")
    return re.sub("\r{0,2}\n|\r", "\n", text.lstrip("\ufeff").removesuffix("\x1a"))


def halves(page: str) -> tuple[str, str]:
    """The front matter and the body."""
    front = _FRONT.match(page)
    return (front[1], page[front.end() :]) if front else ("", page)


def scalar(front: str, name: str) -> str:
    """One of Memo's own one-word properties, which must be found in broken YAML too."""
    found = re.search(rf"""^["']?{name}["']?[ \t]*:[ \t]*["']?([^\s"']+)""", front, re.M)
    return found[1] if found else ""


def foreign(front: str) -> list[str]:
    """The lines of the person's own properties and comments."""
    kept, keeping = [], False
    for line in front.splitlines():
        if key := _KEY.match(line):
            keeping = key[1].strip() not in PROPERTIES + PROPERTIES_ADDED
        if line.strip() and (keeping or line.startswith("#")):
            kept.append(line)
    return kept


def displaced(front: str) -> str:
    """A new page's front matter, with what Memo's own properties would overwrite as comments."""
    return re.sub(r"(?m)^(?=(?:id|date|author|status|evidence|member|memo|shown):)", "# ", front)


def headed(body: str) -> tuple[str, str]:
    """The heading that a body begins with, if any, and the rest."""
    found = _HEADING.match(body + "\n")
    return (found[1].rstrip(), body[found.end() :]) if found else ("", body)


def repeats_name(heading: str, name: str) -> bool:
    """Linters head a page with its file's name, in whatever case and punctuation."""

    def letters(text: str) -> str:
        return "".join(filter(str.isalnum, unicodedata.normalize("NFC", text).casefold()))

    return letters(heading) == letters(name.rpartition("/")[2][:-3])


def text_of(body: str) -> str:
    """The text on one of Memo's pages: without its heading, rows, fence and escapes."""
    heading, rest = headed(body)
    return _unescaped(rest) or _unescaped(heading)


def _unescaped(body: str) -> str:
    lines, fence = [], ""
    for line in body.split("\n"):
        if fence and line.rstrip() == fence:
            fence = ""
        elif fence:
            lines.append(line)
        elif opening := _FENCE.fullmatch(line):
            fence = opening[1]
        elif not ROW.fullmatch(line) and (line.strip() or (lines and lines[-1].strip())):
            lines.append(_ESCAPE.sub(r"\1", line))
    return "\n".join(lines).strip()


def _properties(front: str) -> dict[str, object]:
    from ruamel.yaml import YAML  # slow to import, and only an edit needs it
    from ruamel.yaml.error import YAMLError

    if len(front) > _MAX_FRONT_CHARS:
        raise TooLarge(
            f"Its front matter is over {_MAX_FRONT_CHARS:,} characters.", hint="Shorten it."
        )
    try:
        # Every value is read as text, so that a tag such as `no` or `1.10` stays as typed.
        found = YAML(typ="base").load(front) or {}
    except (YAMLError, RecursionError, ValueError, TypeError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" near line {mark.line + 2}" if mark else ""
        raise Invalid(f"Its front matter is not valid YAML{where}.", hint="Mend it.") from None
    if not isinstance(found, dict):
        raise Invalid("Its front matter is not a list of `name: value` lines.", hint="Mend it.")
    return {str(key).lower(): value for key, value in found.items() if value not in ("null", "~")}


def read(front: str, text: str) -> Form:
    given = _properties(front)

    def one(name: str) -> str:
        if not isinstance(value := given.get(name) or "", str):
            raise Invalid(f"`{name}` takes one value.", culprit=name, hint="Mend it.")
        return value.strip()

    def many(name: str) -> list[str]:
        value = given.get(name) or ""
        if isinstance(value, list) and all(isinstance(item, str) for item in value):
            return listed(value)
        if not isinstance(value, str):
            raise Invalid(
                f"`{name}` takes a list of words.",
                culprit=name,
                hint="Put quotes around a [[link]].",
            )
        return listed(value)

    kind, scope = one("kind").lower() or "fact", one("scope").lower()
    return Form(text, kind, many("tags"), many("about"), one("expires"), one("project"), scope)

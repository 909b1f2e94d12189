"""The questions about a coding history, and the rule by which a reply holds an answer."""

import json
import re
from bisect import bisect_left
from dataclasses import dataclass, field
from pathlib import Path

#: A reply is read this far, and its top is so much of it.
WHOLE_CHARS, EARLY_CHARS = 8000, 2500
#: Each question is asked as a person would put it, and as an agent would type it.
FORMS = ("query", "keywords")
_HELD_SHARE = 0.6
_WORD = re.compile(r"[\u4e00-\u9fff]|[^\W_\u4e00-\u9fff]+")

Trigrams = set[tuple[str, ...]]


def trigrams(text: str) -> Trigrams:
    words = _WORD.findall(text.lower())
    return set(zip(words, words[1:], words[2:], strict=False)) or {tuple(words)}


@dataclass
class Asked:
    """One question in one of its forms. With no quotes, it was never discussed."""

    history: str
    form: str
    text: str
    #: The decisive words of each message that answers it.
    quotes: list[str]
    sessions: set[str]
    #: Where a decision changed, the words of the earlier one.
    outdated: list[str] = field(default_factory=list)

    def is_held_by(self, text: str) -> bool:
        return _holds(text, self.quotes)


def _holds(text: str, quotes: list[str]) -> bool:
    held = trigrams(text)
    return any(len(one & held) >= _HELD_SHARE * len(one) for one in map(trigrams, quotes))


def questions(folder: Path) -> list[Asked]:
    path = folder / "answers.jsonl"
    if not (path.is_file() and (folder / "history.tar.xz").is_file()):
        raise SystemExit(f"{folder} needs answers.jsonl and history.tar.xz.")
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    return [
        Asked(
            folder.resolve().name,
            form,
            row[form],
            [one["quote"] for one in row.get("evidence") or ()],
            {one["session"] for one in row.get("evidence") or ()},
            [one["quote"] for one in row.get("outdated") or ()],
        )
        for row in map(json.loads, filter(str.strip, lines))
        for form in FORMS
    ]


def of_repository(name: str) -> list[Asked]:
    """The model-labelled questions that were written from a repository's commits and docs."""
    lines = Path(__file__).with_name("written.jsonl").read_text(encoding="utf-8").splitlines()
    return [
        Asked(name, form, row[form], [row["quote"]], set())
        for row in map(json.loads, lines)
        for form in FORMS
        if row["repository"] == name
    ]


def written(reply: object) -> str:
    """Compact JSON, with a space for each escaped line break or tab."""
    text = json.dumps(reply, ensure_ascii=False, separators=(",", ":"))
    return re.sub(r"\\.", lambda found: " " if found[0][1] in "nrt" else found[0], text)


@dataclass
class Outcome:
    asked: Asked
    reply: str
    #: ``None`` for a system that states no confidence.
    strong: bool | None = None

    @property
    def early(self) -> bool:
        return self.asked.is_held_by(self.reply[:EARLY_CHARS])

    @property
    def whole(self) -> bool:
        return self.asked.is_held_by(self.reply[:WHOLE_CHARS])

    @property
    def current_first(self) -> bool:
        """Whether a reader meets the decision that holds, and not the outdated one before it."""
        ends = range(WHOLE_CHARS + 1)
        end = bisect_left(ends, True, key=lambda end: self.asked.is_held_by(self.reply[:end]))
        return self.whole and not _holds(self.reply[:end], self.asked.outdated)

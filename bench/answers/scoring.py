"""The questions about a coding history, and the rule by which a reply holds an answer."""

import json
import re
from dataclasses import dataclass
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

    def is_held_by(self, text: str) -> bool:
        held = trigrams(text)
        return any(len(one & held) >= _HELD_SHARE * len(one) for one in map(trigrams, self.quotes))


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
        )
        for row in map(json.loads, filter(str.strip, lines))
        for form in FORMS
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

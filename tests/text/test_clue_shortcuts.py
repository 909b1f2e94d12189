"""The quick ways to an action's clues and secrets give what the plain ways do."""

import random
import re

from memo_plugin.text import clues, failures
from memo_plugin.text.redact import keys
from memo_plugin.text.redact.keys import long_runs

PIECES = [
    *" \n\t\r\x1b\x85\xa0\u3000\ud800_-./\\:(é—错",
    *("parse", "Amount", "a_b", "x" * 79, "0x1f", "12", "deadbeef1", "C:", "\x1b[31m"),
    *("%3D", "\\n", "ghp_" + "a1B2" * 6),
]


def texts():
    rng = random.Random(1)
    return ["".join(rng.choices(PIECES, k=rng.randrange(25))) for _ in range(2000)]


def test_code_names():
    for text in texts():
        plain = [word for word in re.findall(r"\w{4,80}", text) if clues._NAME.fullmatch(word)]
        assert clues.code_names(text) == list(dict.fromkeys(plain))


def test_changed_lines():
    for shared, own in zip(texts(), reversed(texts()), strict=True):
        old, new = f"{shared}\ngone()", f"{own}\n {shared}"
        before, after = clues.lines(old), clues.lines(new)
        added, removed = map(clues.unpacked, clues.changed_lines(old, new))
        assert added == [clue for clue in after if clue not in before]
        assert removed == [clue for clue in before if clue not in after]


def test_failures():
    for text in texts():
        bare = failures._HASH.sub(" ", failures._PATH.sub(" ", text.lower()))
        assert list(failures.words(text)) == failures._WORD.findall(bare)
        assert failures.window(text) == failures._CONTROLS.sub("", re.sub("\r\n?", "\n", text))


def test_provider_keys():
    for text in texts():
        for run in long_runs(text):
            plain = [found.span() for found in re.compile(keys._KEY).finditer(text, *run)]
            assert list(keys.provider_keys(text, run)) == plain

"""Names, lines, error words and keys, in random texts whose answer is known without a pattern."""

import random
import string
from itertools import groupby, pairwise

from memo_plugin.text import failures, fingerprints
from memo_plugin.text.redact import redact

PIECES = [
    *" \n\t\r\x1b\x85\xa0\u3000\ud800_-./\\:(é—错",
    *("parse", "Amount", "a_b", "x" * 79, "0x1f", "12", "deadbeef1", "C:"),
]


def draws(pieces, most=25):
    chance = random.Random(1)
    return [chance.choices(pieces, k=chance.randrange(most)) for _ in range(2000)]


def in_word(character):
    return character.isalnum() or character == "_"


def spelled_as_code(word):
    """After its first letter it has a hump, or an underscore that joins two parts."""
    letters, rest = string.ascii_letters, word[1:]
    low, alphanumeric = string.ascii_lowercase + string.digits, letters + string.digits
    humped = any(a in low and b in string.ascii_uppercase for a, b in pairwise(rest))
    triples = zip(rest, rest[1:], rest[2:], strict=False)
    joined = any(a in alphanumeric and b == "_" and c in letters for a, b, c in triples)
    return len(word) >= 4 and word[0] in letters + "_" and (humped or joined)


def test_code_names():
    for text in map("".join, draws(PIECES)):
        runs = ["".join(run) for inside, run in groupby(text, in_word) if inside]
        words = [run[at : at + 80] for run in runs for at in range(0, len(run), 80)]
        assert fingerprints.code_names(text) == list(dict.fromkeys(filter(spelled_as_code, words)))


def test_changed_lines_ignore_spacing_order_and_bare_punctuation():
    names = ["a = 1", "b(c)", "错误", "return x", "}", "", ");"]
    for old, new in pairwise(draws(names, 6)):
        spaced = "\r\n".join("\t" + line.replace(" ", "  ") for line in new)
        found = fingerprints.changed_lines("\n".join(old), spaced)
        for packed, (own, other) in zip(found, [(new, old), (old, new)], strict=True):
            expected = [one for one in dict.fromkeys(own) if one in names[:4] and one not in other]
            assert fingerprints.unpacked(packed) == [fingerprints.line(one) for one in expected]
    assert len({fingerprints.line(one) for one in names}) == len(names)


def test_an_errors_words_lack_what_differs_between_runs():
    kept = {"Error:": ["error"], "a_b": ["a_b"], "can't": ["can", "t"], "错误": ["错", "误"]}
    kept |= {"facade": ["facade"], "utf8": ["utf8"], "(été)": ["été"]}
    dropped = ["src/a.py", r"C:\a\b", "cart.go:12:3:", "App.cs(4,1)", "0x1f", "deadbeef1", "1.5s"]
    for pieces in draws([*kept, *dropped], 8):
        expected = [word for piece in pieces for word in kept.get(piece, [])]
        assert list(failures.words(" ".join(pieces))) == expected


def test_output_loses_its_colours_and_control_characters():
    shown = {"ok ": "ok ", "\t": "\t", "\n": "\n", "\r\n": "\n", "a\rb": "a\nb", "错": "错"}
    hidden = ["\x1b[31m", "\x1b[2K", "\x1b[?25l", "\x1b]0;title\x07", "\0", "\x7f"]
    for pieces in draws([*shown, *hidden], 8):
        assert failures.window("".join(pieces)) == "".join(shown.get(one, "") for one in pieces)


def test_a_key_is_found_where_it_starts_a_word_and_nowhere_else():
    # The same run comes again after other text, which a remembered answer must not hide.
    starts = {" ": True, "=": True, "\\n": True, "%3D": True, "错": True, "x": False, "3D": False}
    for key in ("ghp_" + "a1B2" * 6, "AKIA" + "A1B2" * 4):
        for leads in draws(list(starts), 4):
            text = "".join(f"{lead}{key}; " for lead in leads)
            expected = (f"{lead}{'[redacted]' if starts[lead] else key}; " for lead in leads)
            assert redact(text) == "".join(expected)

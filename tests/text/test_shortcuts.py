"""The quick ways through long text give what the plain ways do."""

import random

from memo_plugin.text import terms
from memo_plugin.text.redact import redact


def test_a_chunk_has_the_terms_of_its_tokens():
    chance, pieces = random.Random(1), ["a", "ing", "Pool", "_", ".", "running", "URL", "x" * 20]
    for _ in range(3000):
        chunk = "".join(chance.choices(pieces, k=chance.randint(1, 7)))
        expected = tuple(token.term for token in terms.tokens(chunk.strip("._")))
        assert terms.chunk_terms(chunk.encode()) == expected


def test_interrupted_secrets_are_found_anywhere_in_a_long_text():
    broken = "key ghp_a1B2c3D4e5F6\\\na1B2c3D4e5F6a1B2c3D4e5F6 end\n"
    prose = "Nothing to see in this line.\n" * 2000
    assert "a1B2" not in redact(broken)
    assert redact(prose.join([broken] * 3)) == prose.join([redact(broken)] * 3)


def test_a_chunk_of_plain_words_has_the_tokens_that_the_rules_give():
    chance, pieces = random.Random(1), ["a", "ing", "Pool", "_", "-", ".", "went", "URL", "x" * 40]
    for _ in range(3000):
        chunk = "".join(chance.choices(pieces, k=chance.randint(1, 6)))
        assert terms.word_tokens(chunk) == tuple(terms.tokens(chunk))

from hypothesis import given, settings
from hypothesis import strategies as st

from memo_plugin.text import terms
from memo_plugin.text.matches import Matcher

PIECES = "re index dying went Using abilities tried skies HTTP Server v2 .10 c++ é İ 缓存 ’s n't"
texts = st.lists(st.sampled_from([*PIECES.split(), *" -_.,\n'", " "]), max_size=14).map("".join)


@settings(max_examples=400)
@given(texts)
def test_the_matcher_finds_what_the_tokenizer_does(text):
    tokens = terms.tokens(text)
    for term in {token.term for token in tokens}:
        expected = sorted((token.start, token.end) for token in tokens if token.term == term)
        assert [match[:2] for match in Matcher({term: 0}).find(text)] == expected


@settings(max_examples=200)
@given(texts, texts)
def test_naming_the_terms_that_a_text_holds_loses_no_match(text, other):
    held = {token.term for token in terms.tokens(text)}
    wanted = sorted(held | {token.term for token in terms.tokens(other)})
    concepts = {term: at for at, term in enumerate(wanted)}
    assert Matcher(concepts).find(text, held) == Matcher(concepts).find(text)


def test_a_joiner_hides_no_term():
    found = Matcher({"email": 0}).find("an email, an e-mail and an e_mail")
    assert [match[:2] for match in found] == [(3, 8), (13, 19), (27, 33)]

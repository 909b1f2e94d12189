import pytest

from memo_plugin.text.private import Spans, masked, spans_in


def mask(span, text):
    (spans := Spans()).add(span, 0)
    return masked(text, [spans], 0)


@pytest.mark.parametrize(
    ("span", "text", "expected"),
    [
        ("Wilhelmina Quaintance", "grep 'wilhelmina  QUAINTANCE' x", "grep '[private]' x"),
        ("Wilhelmina Quaintance", "Ms Quaintance's order", "Ms [private]'s order"),
        (
            "Ann Green",
            "AnnGreen ann_green anngreen ?q=Ann%20Green",
            "[private] " * 3 + "?q=[private]",
        ),
        ("Ann Green", "Green says the build is green", "[private] says the build is green"),
        ("482913", "code482913, not 4829131", "code[private], not 4829131"),
        ("4111 1111 2222 3333", "4111111122223333", "[private]"),
        ("the deploy code is tr0ub4dor", "deploy with tr0ub4dor", "deploy with [private]"),
        ("my diagnosis is zanzibaritis", "Zanzibaritis is rare", "[private] is rare"),
        ("we sell the firm in spring to raise cash", "to sell the firm soon", "to [private] soon"),
        ("bo@mail.example\n555-0142", "call 555 0142", "call [private]"),
        ("张伟", "我去找张伟的订单，张三不算", "我去找[private]的订单，张三不算"),
        ("Zoë Müller", "ZOË MÜLLER", "[private]"),
        ("private", "[private] is private", "[private] is [private]"),
        ("` and `", "this and that", "this and that"),
    ],
)
def test_what_repeats_a_span_is_masked(span, text, expected):
    assert mask(span, text) == expected
    assert mask(span, expected) == expected


def test_what_was_said_before_a_span_is_no_repetition():
    (spans := Spans()).add("quince", 5)
    assert [masked("quince", [spans], time) for time in (4, 5)] == ["quince", "[private]"]


def test_spans_nest_and_may_be_left_open():
    text = "<private>a <PRIVATE>b</private></private> c <private>d"
    assert [one.split() for one in spans_in(text, unclosed=True)] == [["b"], ["a", "b"], ["d"]]
    assert len(list(spans_in(text, unclosed=False))) == 2

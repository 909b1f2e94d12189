"""A PDF's text says what its page shows."""

import pytest

from memo_plugin.documents.readers.pdf import parse
from memo_plugin.text.redact import redact
from tests.documents.made import pdf

LEFT = [
    "A parcel that is lost on its way",
    "is sent again within a week, and",
    "nobody pays twice.",
]
RIGHT = [
    "A parcel that comes back to us is",
    "kept for a month, after which it",
    "goes to charity.",
]


def text(*pieces, **rest):
    return parse(pdf(*pieces, **rest)).sections[0].text


def across(*columns):
    return [
        (20 + 250 * column, 700 - 12 * row, lines[row])
        for row in range(max(map(len, columns)))
        for column, lines in enumerate(columns)
        if row < len(lines)
    ]


@pytest.mark.parametrize(
    ("lines", "whole"),
    [
        (["send X-Barge-", "Key now"], "send X-Barge-Key now"),
        (["do a dry-", "run first"], "do a dry-run first"),
        (["use UTF-", "8 here"], "use UTF-8 here"),
        (["an up-to-", "date copy"], "an up-to-date copy"),
        (["the docu-", "mentation of it"], "the documentation of it"),
        (["a data-", "base row"], "a database row"),
        (["die Siche-", "rung"], "die Sicherung"),
        (["kube-proxy, or kube-", "proxy"], "kube-proxy, or kube-proxy"),
        (["hotfix, a hot-", "fix"], "hotfix, a hotfix"),
    ],
)
def test_a_hyphen_at_a_line_end_stays_if_it_is_the_words_own(lines, whole):
    assert text(*lines) == whole


@pytest.mark.parametrize(
    ("pieces", "whole"),
    [
        ([(72, 700, "to 10"), (102, 704, "6", 7), (106.2, 700, " rows")], "to 10^6 rows"),
        ([(72, 700, "to 10"), (102, 704, "-3", 7), (110.4, 700, ".")], "to 10^-3."),
        ([(72, 700, "of H"), (96, 698, "2", 7), (100.2, 700, "O")], "of H₂O"),
        ([(72, 700, "is X"), (96, 704, "2", 7), (96, 698, "i", 7)], "is X^2_i"),
        ([(72, 700, "to 10"), (102, 700, "6", 7)], "to 106"),
        ([(72, 700, "x 6"), (84, 700, "= y, 6=6")], "x ≠ y, 6=6"),
    ],
)
def test_raised_and_lowered_text_stays_apart(pieces, whole):
    assert text(*pieces) == whole


def test_a_fraction_has_its_bar():
    pieces = (72, 700, "is 2"), (97, 704, "1", 7), (97, 696.5, "4", 7)
    assert text(*pieces, drawn="96.5 702.5 5 0.4 re f") == "is 2(1/4)"


@pytest.mark.parametrize(
    ("rest", "whole"),
    [
        ({"drawn": "96 703 12 0.5 re f"}, "fee ~~40~~25"),
        ({"drawn": "96 698 12 0.5 re f"}, "fee 4025"),
        ({"drawn": "0 703 600 0.5 re f"}, "fee 4025"),
        (
            {"annotations": ["/Subtype/StrikeOut/QuadPoints[96 708 108 708 96 698 108 698]"]},
            "fee ~~40~~25",
        ),
    ],
)
def test_only_a_line_through_the_text_strikes_it_out(rest, whole):
    assert text("fee 4025", **rest) == whole


@pytest.mark.parametrize("right", [RIGHT, RIGHT[:2], [*RIGHT[:2], RIGHT[1], RIGHT[2]]])
def test_columns_are_read_one_after_the_other(right):
    pieces = [(20, 730, "Parcels"), *across(LEFT, right), (20, 500, "The end")]
    assert text(*pieces).split("\n") == ["Parcels", *LEFT, *right, "The end"]


@pytest.mark.parametrize(
    "columns",
    [
        (["plan", "basic", "full"], ["price", "4", "9"]),
        (["connection_pool_size", "connection_idle_time", "connection_retry_gap"], RIGHT),
        (
            ["Parcels are sent again.", "Letters are not resent."],
            ["We pay for all of it.", "You pay for it all."],
        ),
    ],
)
def test_a_table_stays_in_rows(columns):
    assert text(*across(*columns)).split("\n") == list(map(" ".join, zip(*columns, strict=True)))


def test_an_accent_joins_its_letter_and_an_apostrophe_does_not():
    assert text("Pr¨ufung, fran¸cais, it´s") == "Prüfung, français, it´s"
    assert text((72, 700, "caf´"), (90, 700, "e noir")) == "café noir"


@pytest.mark.parametrize("ligatures", [{"\ufefb": "لا"}, {}])
def test_an_arabic_ligature_keeps_the_order_of_its_letters(ligatures):
    assert text("س\ufefbم"[::-1], ligatures=ligatures) == "سلام"


@pytest.mark.parametrize("title", ["untitled", "Microsoft Word - a.doc", "Document1", "b.dvi"])
def test_a_placeholder_is_no_title(title):
    assert parse(pdf("a", title=title)).title is None
    assert parse(pdf("a", title="Untitled works of 1970")).title == "Untitled works of 1970"


def test_a_forms_values_are_read_and_comments_are_admitted():
    annotations = [
        "/Subtype/Widget/FT/Tx/T(Port)/V(Ghent)",
        "/Subtype/Widget/FT/Tx/T(Empty)",
        "/Subtype/Widget/FT/Tx/Ff 8192/T(Pin)/V(4711)",
        "/Subtype/Text/Contents(Check this)",
    ]
    parsed = parse(pdf("Order", annotations=annotations))
    assert parsed.sections[0].text == "Order\n\nPort: Ghent"
    assert parsed.warnings == ["Not read: 1 comment."]
    assert "Ghent" not in redact(text("<private>Port:</private>", annotations=annotations))

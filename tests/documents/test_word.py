"""A DOCX's text says what Word shows."""

import pytest

from memo_plugin.documents.readers.word import parse
from memo_plugin.errors import Invalid
from memo_plugin.text.redact import redact
from tests.documents.made import docx, paragraph, run

UP, DOWN = (f'<w:vertAlign w:val="{way}script"/>' for way in ("super", "sub"))
NOTE = f'<w:footnote w:id="7">{paragraph("In winter.")}</w:footnote>'
REFERENCE = '<w:r><w:footnoteReference w:id="7"/></w:r>'


def text(body, **rest):
    return "\n".join(one.text for one in parse(docx(body, **rest)).sections)


def math(kind, setting="", **terms):
    inner = (f"<m:{name}><m:r><m:t>{one}</m:t></m:r></m:{name}>" for name, one in terms.items())
    content = f"<m:{kind}Pr>{setting}</m:{kind}Pr>{''.join(inner)}"
    return f"<m:oMath><m:{kind}>{content}</m:{kind}></m:oMath>"


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize(
    ("runs", "whole"),
    [
        (["10", run("1", UP), run("2", UP), " rows"], "10^12 rows"),
        (["H", run("2", DOWN), "O"], "H₂O"),
        (["10", run("6", '<w:position w:val="8"/>')], "10^6"),
        (["2", run("nd", UP)], "2nd"),
        ([run("4", "<w:strike/>"), run("0", "<w:dstrike/>"), "25"], "~~40~~25"),
        ([run("40", '<w:strike w:val="0"/>')], "40"),
        (["a", run("b", '<w:vanish w:val="on"/>')], "a"),
        (["5 ", '<w:r><w:sym w:font="Symbol" w:char="F06D"/></w:r>', "A"], "5 μA"),
        (["5 k", run("W", '<w:rFonts w:ascii="Symbol"/>')], "5 kΩ"),
        (["5 ", '<w:r><w:sym w:font="Other" w:char="F06D"/></w:r>'], "5 \ufffd"),
        (["2", math("f", num="1", den="4")], "2(1/4)"),
        ([math("f", num="a+b", den="2c")], "((a+b)/(2c))"),
        ([math("sSup", e="2", sup="n+1")], "2^(n+1)"),
        ([math("rad", deg="", e="x+1")], "√(x+1)"),
        ([math("rad", deg="3", e="8")], "(8)^(1/3)"),
        ([math("nary", '<m:chr m:val="∑"/>', sub="i=1", sup="n", e="i")], "∑_(i=1)^n i"),
        ([math("d", e="a")], "(a)"),
        (
            [
                f"<w:r><w:ruby><w:rt>{run('か')}</w:rt><w:rubyBase>{run('課')}</w:rubyBase></w:ruby></w:r>",
                "金",
            ],
            "課金",
        ),
        (["Siche", "<w:r><w:softHyphen/></w:r>", "ru\xadng"], "Sicherung"),
    ],
)
def test_runs_keep_their_meaning(runs, whole, strict):
    assert text(paragraph(*runs), strict=strict) == whole


def test_a_style_formats_as_the_run_itself_does():
    styles = (
        f'<w:style w:styleId="Up"><w:rPr>{UP}</w:rPr></w:style>'
        '<w:style w:styleId="Power"><w:basedOn w:val="Up"/></w:style>'
    )
    assert text(paragraph("10", run("6", '<w:rStyle w:val="Power"/>')), styles=styles) == "10^6"


def test_merged_cells_stay_in_their_columns_and_a_deleted_row_is_gone():
    def row(*cells, setting=""):
        each = (f"<w:tc><w:tcPr>{how}</w:tcPr>{paragraph(one)}</w:tc>" for one, how in cells)
        return f"<w:tr><w:trPr>{setting}</w:trPr>{''.join(each)}</w:tr>"

    rows = [
        row(("Plan", ""), ("Fee", '<w:gridSpan w:val="2"/>'), setting="<w:tblHeader/>"),
        row(("Basic", '<w:vMerge w:val="restart"/>'), ("4", ""), ("5", "")),
        row(("", "<w:vMerge/>"), ("6", ""), ("7", "")),
        row(("Old", ""), setting="<w:del/>"),
        row(("8", ""), ("9", ""), setting='<w:gridBefore w:val="1"/>'),
    ]
    assert text(f"<w:tbl>{''.join(rows)}</w:tbl>").split("\n") == [
        "Plan | Fee | Fee",
        "--- | --- | ---",
        "Basic | 4 | 5",
        "Basic | 6 | 7",
        " | 8 | 9",
    ]


def test_clauses_have_their_numbers():
    levels = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="1"/><w:numFmt w:val="{style}"/>'
        f'<w:lvlText w:val="{label}"/></w:lvl>'
        for at, (style, label) in enumerate([("upperRoman", "%1."), ("lowerLetter", "%1(%2)")])
    )
    numbering = (
        f'<w:abstractNum w:abstractNumId="0">{levels}</w:abstractNum>'
        '<w:num w:numId="1"><w:abstractNumId w:val="0"/></w:num>'
    )
    item = '<w:pPr><w:numPr><w:ilvl w:val="{}"/><w:numId w:val="1"/></w:numPr></w:pPr>'
    body = "".join(paragraph(item.format(level), "x") for level in (0, 1, 1, 0, 1))
    labels = text(body, numbering=numbering).replace("x", "").split()
    assert labels == ["I.", "I(a)", "I(b)", "II.", "II(a)"]


def test_notes_and_margins_are_read_and_comments_are_admitted():
    others = {"header": paragraph("Draft"), "footer": paragraph("3"), "comments": "<w:comment/>"}
    parsed = parse(docx(paragraph("Ships at 10", REFERENCE), footnotes=NOTE, **others))
    assert [(one.heading, one.text) for one in parsed.sections] == [
        (None, "Ships at 10[^1]"),
        ("Notes", "[^1]: In winter."),
        ("Headers and footers", "Draft"),
    ]
    assert parsed.warnings == ["Not read: 1 comment."]


def test_the_note_of_a_private_span_is_private():
    body = paragraph("&lt;priv", "ate>a", REFERENCE, "&lt;/private>")
    assert "winter" not in redact(text(body, footnotes=NOTE))


def test_a_link_to_nothing_is_no_damage_and_broken_markup_is():
    assert text(paragraph("a"), image=None, styles=None) == "a"
    with pytest.raises(Invalid, match="damaged"):
        text("<w:p>")

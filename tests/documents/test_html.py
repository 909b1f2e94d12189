"""An HTML page's text says what a browser shows."""

import pytest

from memo_plugin.documents.readers import html, outline
from memo_plugin.errors import TooLarge
from memo_plugin.text.redact import redact


def text(page):
    return "\n".join(one.text for one in html.parse(page).sections)


@pytest.mark.parametrize(
    ("page", "whole"),
    [
        ("10<sup>6</sup>, x<sup>2</sup>y, 2<sup>2<sup>n</sup></sup>", "10^6, x^(2)y, 2^(2^n)"),
        ("CO<sub>2</sub>, x<sub>i+1</sub>", "CO₂, x_(i+1)"),
        ("1<sup>st</sup> Acme<sup>®</sup> said<sup><a>[3]</a></sup>", "1st Acme® said[3]"),
        ("10<span style='vertical-align: super'>6</span>", "10^6"),
        ("<style>.c1{text-decoration:line-through}</style><b class='a c1'>40</b>25", "~~40~~25"),
        ("<del>4<b>0</b> </del><ins>25</ins>", "~~40~~ 25"),
        ("<del><p>a<p>b</p></del>c", "~~a~~\n\n~~b~~\n\nc"),
        ("<ruby>課<rp>(</rp><rt>か</rt><rp>)</rp></ruby>金", "課金"),
        ("Siche&shy;ru<wbr>n&#x200b;g", "Sicherung"),
        ("<math><mn>2</mn><mfrac><mn>1</mn><mn>4</mn></mfrac></math>", "2(1/4)"),
        ("<math><msqrt><msup><mi>x</mi><mn>2</mn></msup></msqrt></math>", "√(x^2)"),
        ("<math><mi>x</mi><annotation>x</annotation></math><i class=katex-html>x</i>", "x"),
        ("<ol start=3 type=i><li><p>a<li value=9>b<ul><li>c</ul></ol>", "iii. a\n\nix. b\n\nc"),
        ("<input type=checkbox checked>a <input value=b><input type=password value=c>", "☒ a b"),
        ("<pre>```\n<b>a</b>\n```</pre>", "````\n```\na\n```\n````"),
    ],
)
def test_text_keeps_its_meaning(page, whole):
    assert text(page) == whole


@pytest.mark.parametrize(
    ("rows", "lines"),
    [
        ("<tr><td rowspan=2>a<td>b<tr><td>c<tr><td>d<td>e", ["a | b", "a | c", "d | e"]),
        ("<tr><td>a<td rowspan=2>b<tr><td>c", ["a | b", "c | b"]),
        ("<tr><td rowspan=2 colspan=2>a<td>b<tr><td>c", ["a | a | b", "a | a | c"]),
        (
            "<tbody><tr><td rowspan=0>a<td>b<tr><td>c<tbody><tr><td>d<td>e",
            ["a | b", "a | c", "d | e"],
        ),
        ("<tr><td>a|b<td>c", ["a\\|b | c"]),
        ("<tr><th>a<th>b<tr><th>c<th>d<tr><th>e<td>f", ["a | b", "c | d", "--- | ---", "e | f"]),
    ],
)
def test_a_cell_stays_in_its_column(rows, lines):
    assert text(f"<table>{rows}</table>").split("\n") == lines


def test_a_private_cell_is_not_repeated_outside_its_span():
    page = "<table><tr><td><private><td rowspan=2>zq<td></private><tr><td>a<td>b</table>"
    assert "zq" not in redact(text(page))


def test_what_is_left_out_is_named():
    parsed = html.parse("<img src=a alt=Map><img src=b><img alt=''><iframe></iframe>")
    assert parsed.sections[0].text == "[Picture: Map]"
    assert parsed.warnings == ["Not read: 2 pictures, 1 frame."]


def test_only_what_is_shown_counts_towards_the_limit(monkeypatch):
    for module in (html, outline):
        monkeypatch.setattr(module, "CHARACTERS", 100)
    assert text(f"a<script>{'x' * 200}</script><p hidden>{'x' * 200}") == "a"
    monkeypatch.setattr(html, "_Page", None)  # it is refused before it is walked
    with pytest.raises(TooLarge):
        text("<p>word " * 50)

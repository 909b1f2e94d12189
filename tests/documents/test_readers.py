import sys
import zipfile
from random import Random

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from bench.speed.documents import pdf, text_page
from memo_plugin import MemoError
from memo_plugin.documents import readers
from memo_plugin.documents.readers import of_text, outline, read
from memo_plugin.documents.readers.outline import Section
from memo_plugin.errors import Invalid, TooLarge
from memo_plugin.text.redact import redact

SCAN = b"q 612 0 0 792 0 0 cm BI /W 1 /H 1 /BPC 8 /CS /G ID \x80 EI Q\n"
HELLO = text_page(["Hello"])
LOCK = b"/Encrypt<</Filter/Standard/V 1/R 2/P -4/O(%s)/U(%s)>>/ID[(a)(a)]" % (b"o" * 32, b"u" * 32)
GUIDE = "# Guide\n\n## Café\n\nOne\n\n```sh\n# no heading\n```\n\nLast\n----\nTwo\n## Empty\n"


@pytest.fixture
def saved(tmp_path):
    def save(name, data):
        (tmp_path / name).write_bytes(data)
        return tmp_path / name

    return save


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_markdown_however_it_is_saved(saved, encoding, newline):
    parsed = read(saved("a.MD", GUIDE.replace("\n", newline).encode(encoding)))
    assert parsed.title == "Guide"
    assert parsed.sections == [
        Section("One\n\n```sh\n# no heading\n```", "Guide > Café"),
        Section("Two", "Guide > Last"),
        Section("Empty", "Guide > Empty"),
    ]


def test_plain_text_has_no_headings_and_front_matter_names_the_title():
    assert of_text("# a\nb", "run.log").sections == [Section("# a\nb")]
    assert of_text('---\ntitle: "Plan"\n---\n# A\nb').title == "Plan"


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("a<script>x</script><style>x</style><!-- x --><template><p>x</template>b", "ab"),
        ("<p hidden>x<p>a<div style='DISPLAY: none'><div>x</div>x</div>", "a"),
        ("<ul><li hidden>x<ul><li>x</ul><li>a<li>b</ul>", "a\nb"),
        (
            "<table><tr><th>a<th><th>b<tr><td><p>c<p>d<td>e<td>f</table>",
            "a |  | b\n--- | --- | ---\nc d | e | f",
        ),
        ("<table><tr><td>a<table><tr><td>b<td>c</table><td>d</table>", "a b c | d"),
        ("<b>a</b>b\n &amp; c<br>d<pre>e\n  f</pre>", "ab & c\nd\n\n```\ne\n  f\n```"),
        ("a <PRIVATE class=x>b</private>", "a <private>b</private>"),
        ("a &lt;private&gt;b&lt;/private&gt;", "a <private>b</private>"),
        ("a <!-- <private> -->b<!-- </private> -->", "a <private>b</private>"),
        ("<i>a <private>b</i> c</private> d", "a <private>b c</private> d"),
        ("<i hidden>x<private></i>a<!-- x <private> x --></private>", "<private>a</private>"),
        ("<table><private><tr><td>a</td></tr></private></table>", "<private>\na\n</private>"),
        ("<html><body>a</body></html> b", "a b"),
        ("<?xml version='1.0' encoding='gbk'?><html><script src='x'/>é\ud800", "é?"),
    ],
)
def test_html_gives_what_is_shown(html, text):
    assert of_text(html, "a.html").sections == [Section(text)]


def test_html_has_a_title_headings_and_its_declared_encoding(saved):
    page = "<meta charset=windows-1252><title>Café</title><h1>A<br>B</h1><h2>C</h2>d"
    parsed = read(saved("a.htm", page.encode("cp1252")))
    assert (parsed.title, parsed.sections) == ("Café", [Section("d", "A B > C")])


@pytest.mark.parametrize(("name", "heading"), [("a.md", "\n# {}\n"), ("a.html", "<h1>{}</h1>")])
def test_sections_redacted_alone_hide_what_the_whole_would(name, heading):
    for seed in range(200):
        random, words = Random(seed), [f"w{number}x" for number in range(25)]
        shapes = ["{} ", "{} ", heading, "<private>{} ", "</private>{} ", "</private>{} "]
        text = "".join(random.choice(shapes).format(word) for word in words)
        parsed = of_text(text, name)
        pieces = [parsed.title, *(p for s in parsed.sections for p in (s.text, s.heading))]
        ours, whole = " ".join(redact(piece or "") for piece in pieces), redact(text)
        assert [word for word in words if word in ours] == [word for word in words if word in whole]


def test_a_pdf_keeps_page_numbers_and_admits_scanned_pages(saved):
    pages = [text_page(["Café <private>a", "b"]), b"", SCAN, text_page(["c</private> d"])]
    parsed = read(saved("a.pdf", pdf(pages)))
    assert parsed.sections == [
        Section("Café <private>a\nb</private>", None, 1),
        Section("<private>c</private> d", None, 4),
    ]
    assert [warning.split(".")[0] for warning in parsed.warnings] == ["Page 3 is scanned"]


def test_a_word_broken_at_a_line_end_is_joined(saved):
    parsed = read(saved("a.pdf", pdf([text_page(["the data migra-", "tion ran"])])))
    assert parsed.sections[0].text == "the data migration ran"


def test_a_docx_keeps_tables_in_order_and_accepts_changes(tmp_path):
    document = docx.Document()
    document.add_heading("Plan", 0)
    document.add_heading("Costs", 1)
    paragraph = document.add_paragraph("Before")
    paragraph.add_run("hidden").font.hidden = True
    for change in ("ins", "del"):
        xml = f"<w:{change} {nsdecls('w')}><w:r><w:t>-{change}</w:t></w:r></w:{change}>"
        paragraph._p.append(parse_xml(xml))
    table = document.add_table(2, 2)
    table.cell(0, 0).merge(table.cell(0, 1)).text = "Both"
    table.cell(1, 0).text, table.cell(1, 1).text = "a", "b"
    document.add_paragraph("After")
    document.save(tmp_path / "a.docx")
    parsed = read(tmp_path / "a.docx")
    assert parsed.title == "Plan"
    assert parsed.sections == [Section("Before-ins\n\nBoth\na | b\n\nAfter", "Plan > Costs")]


REFUSED = [
    ("locked.pdf", pdf([HELLO], LOCK), "encrypted"),
    ("scan.pdf", pdf([SCAN, SCAN + text_page(["2"])]), "scanned"),
    ("cut.pdf", pdf([HELLO])[:-40], "damaged"),
    ("other.pdf", b"<html>%%EOF", "damaged"),
    ("blank.pdf", pdf([b""]), "no text"),
    ("locked.docx", b"\xd0\xcf\x11\xe0" + bytes(600), "encrypted"),
    ("cut.docx", b"PK\3\4 and no more", "damaged"),
    ("a.xlsx", b"PK", "does not read"),
    ("a.txt", Random(0).randbytes(2000), "binary"),
    ("a.md", b" \n", "no text"),
]


@pytest.mark.parametrize(("name", "data", "cause"), REFUSED, ids=[case[0] for case in REFUSED])
def test_a_refusal_names_the_file_and_the_cause(saved, name, data, cause):
    with pytest.raises(MemoError, match=f"{name} .*{cause}"):
        read(saved(name, data))


@pytest.mark.parametrize(
    "limit", ["FILE_BYTES", "CHARACTERS", "PAGES", "UNPACKED_BYTES", "MARKUP_BYTES"]
)
def test_a_pdf_past_a_limit_is_refused(saved, monkeypatch, limit):
    owner = {"FILE_BYTES": readers, "PAGES": readers.pdf}.get(limit, outline)
    monkeypatch.setattr(owner, limit, 1)
    with pytest.raises(TooLarge, match=r"a\.pdf .* limit "):
        read(saved("a.pdf", pdf([HELLO, HELLO])))


def test_a_docx_that_unpacks_too_far_is_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.docx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as file:
        file.writestr("word/document.xml", bytes(outline.MARKUP_BYTES + 1))
    with pytest.raises(MemoError, match="unpacks to over the limit of 50 MB"):
        read(tmp_path / "a.docx")


@pytest.mark.parametrize(
    ("name", "module"), [("a.pdf", "pypdfium2"), ("a.docx", "mammoth.docx.dingbats")]
)
def test_without_the_extra_the_error_has_the_command(saved, monkeypatch, name, module):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(MemoError, match=r"pip install 'memo-plugin\[documents\]'"):
        read(saved(name, b"x"))


def test_a_terminals_output_is_read_as_it_looks():
    assert of_text("\x1b[1;32mok\x1b[0m\xa0go \nb", "a.log").sections == [Section("ok go\nb")]


def test_a_stray_nul_does_not_turn_text_into_utf_16(saved):
    with pytest.raises(MemoError, match="NUL"):
        read(
            saved("a.txt", "The café opens at nine.\0\nSecond line.\n\nMore text here.\n".encode())
        )


def test_an_unfinished_tag_ends_the_page_with_a_warning():
    parsed = of_text("<p>a" + "<b x" * 50, "a.html")
    assert parsed.sections == [Section("a")] and "never closed" in parsed.warnings[0]


@pytest.mark.parametrize(
    ("label", "encoding", "text"), [("iso-8859-1", "cp1252", "“Café”"), ("gb2312", "gbk", "部署镕")]
)
def test_a_declared_encoding_is_read_as_browsers_read_it(saved, label, encoding, text):
    page = f'<meta http-equiv="Content-Type" content="text/html; charset={label}"><p>{text}'
    assert read(saved("a.html", page.encode(encoding))).sections == [Section(text)]
    with pytest.raises(Invalid, match="Save it as UTF-8"):
        read(saved("a.html", f"<p>{text}".encode(encoding)))


def test_a_page_that_nests_too_deeply_says_so():
    assert of_text("<font>" * 1000 + "a", "a.html").sections == [Section("a")]
    parsed = of_text("<p>a" + "<div>" * 5000 + "b", "a.html")
    assert parsed.sections == [Section("a")] and "too deeply" in parsed.warnings[0]

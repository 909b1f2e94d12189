"""A part can be read alone, and a word is found wherever its line broke."""

import pytest

from memo_plugin.documents import cutting
from memo_plugin.store.documents import Part
from tests.documents.made import docx, paragraph, pdf
from tests.helpers import repository

ROWS = [("Port", "Fee"), *((f"harbour{at}", str(at)) for at in range(400))]
CODE = "".join(f"call({at})\n\n" for at in range(500))
WORD_CELL = f"<w:tc>{paragraph('{}')}</w:tc>"


def joined(row, cell):
    return "".join(row.format("".join(map(cell.format, one))) for one in ROWS)


@pytest.fixture
def add(memo, tmp_path, monkeypatch):
    monkeypatch.chdir(folder := repository(tmp_path / "project"))

    def add(name, data):
        (folder / name).write_bytes(data if isinstance(data, bytes) else data.encode())
        return memo.add_document(name)["documentId"]

    return add


def texts(memo, name):
    reply = memo.call("memo_read", {"documentId": name, "maxChars": 30_000})
    assert len(reply["parts"]) == reply["total"] > 2
    return [one["text"] for one in reply["parts"]]


TABLES = {
    "a.md": joined("|{}\n", " {} |").replace("\n", "\n|---|--:|\n", 1),
    "a.html": f"<table>{joined('<tr>{}', '<td>{}')}</table>",
    "a.docx": docx(f"<w:tbl>{joined('<w:tr>{}</w:tr>', WORD_CELL)}</w:tbl>"),
    "a.csv": "Fees of 2026;;\n" + joined("{}\n", "{};"),
}


@pytest.mark.parametrize("name", TABLES)
def test_each_part_of_a_table_has_its_header(memo, add, name):
    parts = texts(memo, add(name, TABLES[name]))
    assert all(one.count("Port") == 1 and len(one) <= cutting.PART_CHARS for one in parts)
    assert "".join(parts).count("harbour") == 400


@pytest.mark.parametrize(
    ("name", "data", "fence"),
    [("a.md", f"~~~py\n{CODE}~~~\n", "~~~"), ("a.html", f"<pre>{CODE}</pre>", "```")],
    ids=["md", "html"],
)
def test_each_part_of_code_has_both_fences(memo, add, name, data, fence):
    for one in texts(memo, add(name, data)):
        assert one.startswith(fence) and one.endswith(f"\n{fence}") and one.count(fence) == 2


@pytest.mark.parametrize("shift", range(0, 1700, 37))
def test_parts_add_up_to_the_text_and_prose_gets_no_frame(shift):
    prose = "Plain words. " * 300
    text = f"{'x' * shift}\n\n```\n{CODE}```\n\n{TABLES['a.md']}\n{prose}"
    parts = list(cutting.cut(Part(text), None))
    assert "".join(one.text for one in parts) == text
    assert all(len(one.shown) <= cutting.PART_CHARS for one in parts)
    assert all(one.shown.count("```") in (0, 2) for one in parts)
    assert parts[-1].shown == parts[-1].text


@pytest.mark.parametrize(
    ("name", "data", "word"),
    [
        ("a.pdf", pdf("每天执行备", "份任务"), '"备份"'),
        ("a.md", "每天执行备\n份任务", '"备份"'),
        ("a.md", "Die Daten&shy;siche\xadrung", "Datensicherung"),
        ("a.txt", "the reconcili-\n   ation job", "reconciliation"),
        ("a.txt", "the workﬂow", "workflow"),
        ("a.html", "some H<sub>2</sub>O", "H2O"),
        ("a.html", "a barge<sup>1</sup>", "barge"),
    ],
    ids=range(7),
)
def test_a_word_is_found_whatever_lies_inside_it(memo, add, name, data, word):
    added = add(name, data)
    hits = memo.call("memo_search", {"query": word, "kind": "documents"})["documents"]
    assert [hit["documentId"] for hit in hits] == [added]


@pytest.mark.parametrize("mark", ["del", "sup"])
def test_a_mark_does_not_hide_a_secret_from_redaction(memo, add, mark):
    page = (
        f"<p>password: <{mark}>zq8Hunter2xK</{mark}><p>API_KEY=<{mark}>zq9f8a7b6c5d4e3f2a</{mark}>"
    )
    assert "zq" not in str(memo.call("memo_read", {"documentId": add("a.html", page)}))

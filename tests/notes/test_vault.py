import re

import pytest
from ruamel.yaml import YAML

from memo_plugin import MemoError
from memo_plugin.notes.vault import one_off


def note(name, text, **fields):
    return {"id": name, "text": text, "date": "2026-05-08", "kind": "fact", **fields}


def pages(folder):
    return {
        path.relative_to(folder).as_posix()[:-3]: path.read_text("utf-8")
        for path in folder.rglob("*.md")
    }


def test_links_follow_trails_and_subjects(tmp_path):
    old = note("n1", "Use MySQL", replacedBy="n2", about=["src/db.py"])
    one_off.export([note("n2", "Use Postgres", replaces="n1", about=["SRC/db.py"]), old], tmp_path)
    written = pages(tmp_path)
    links = {name: set(re.findall(r"\[\[(.*?)\|", text)) for name, text in written.items()}
    assert len(written) == 3
    assert all(links[name] == set(written) - {name} for name in written)


@pytest.mark.parametrize("text", ["../../CON", "[[x]] <img> #tag", "---\na: b\n```\n", "缓" * 900])
def test_user_text_stays_text(tmp_path, text):
    one_off.export([note("../n1", text, tags=['a"b:', "no"], about=[text])], tmp_path / "v")
    written = pages(tmp_path)
    assert len(written) == 2
    assert all(re.fullmatch(r"v/(notes|about)/[\w-]{1,60}", name) for name in written)
    page = next(page for name, page in written.items() if "notes/" in name)
    _, front, body = re.split(r"(?m)^---\n", page, maxsplit=2)
    fields = YAML(typ="safe").load(front)
    assert (fields["tags"], fields["about"]) == (['a"b:', "no"], [text])
    assert "[[x]]" not in body
    assert "<img>" not in body


def test_an_update_touches_only_memos_own_pages(tmp_path):
    notes = [note("n1", "alpha"), note("n2", "beta"), note("n3", "gamma")]
    one_off.export(notes, tmp_path)
    assert one_off.export(notes, tmp_path) == {"notes": 3, "written": 0, "removed": 0}
    alpha, beta, gamma = sorted(tmp_path.glob("notes/*"))
    alpha.write_text("mine")
    beta.write_text(beta.read_text() + "my remark")
    copy = gamma.with_name("copy.md")
    copy.write_bytes(gamma.read_bytes())
    report = one_off.export(notes[:1], tmp_path)
    assert (report["written"], report["removed"], len(report["warnings"])) == (0, 1, 3)
    assert sorted(tmp_path.glob("notes/*")) == [alpha, beta, copy]
    assert alpha.read_text() == "mine"
    with pytest.raises(MemoError, match="is a file"):
        one_off.export(notes, alpha)

"""Arguments as models and people really send them."""

from datetime import datetime

import pytest

from memo_plugin import MemoError


@pytest.mark.parametrize("until", ["2026-05-04", "2026/05/04", "2026.5.4", "20260504", 20260504])
def test_until_includes_the_day_in_every_spelling(load, found, until):
    load(time=int(datetime(2026, 5, 4, 23, 30).timestamp() * 1000), late=["walnut"])
    load(time=int(datetime(2026, 5, 5).timestamp() * 1000), next=["walnut"])
    assert found("walnut", until=until) == ["late"]
    assert found("walnut", until="2026-05-04 10:00") == []


def test_a_list_sent_as_json_text_is_a_list(remember):
    note = remember("walnut", tags=' ["heat", "a, b"]', about="[draft] plan")["note"]
    assert (note["tags"], note["about"]) == (["heat", "a, b"], ["[draft] plan"])
    assert remember("almond", tags="[]")["note"]["tags"] == []


def test_blanks_and_other_spellings_are_understood(load, found, memo):
    load(s=["walnut"])
    blanks = dict.fromkeys(("scope", "kind", "host", "since", "limit", "sessionId", "explain"), " ")
    assert found("walnut", **blanks) == found("walnut", scope="ALL", host="Import") == ["s"]
    assert memo.call("memo_read", {"session_id": "s", "seq": ""})["messages"]


def test_an_unknown_host_is_an_error_that_lists_the_known(found):
    with pytest.raises(MemoError, match=r"claude-code, codex.*'null'"):
        found("walnut", host="null")
    assert found("walnut", host="Claude Code") == found("walnut", host="cursor") == []

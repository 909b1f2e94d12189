"""``Memo``, and the arguments and replies that ``docs/tools.md`` lists."""

import re
from datetime import timedelta
from pathlib import Path

import pytest

from memo_plugin import Memo, MemoError
from tests.manual import pages
from tests.manual.world import (
    LEDGER,
    MAY,
    MAY_MS,
    call,
    claude_log,
    column,
    each,
    found,
    furnish,
    has,
    jsonl,
    note,
    write,
)

SAID = {"seq": 1, "role": "assistant", "time": MAY_MS + 1000}
LEVY = {"path": "tax.py", "line": 1, "symbol": "levy_rate", "kind": "function"}


@pytest.fixture(autouse=True)
def world(isolated, tmp_path, monkeypatch):
    return furnish(tmp_path, monkeypatch)


def test_memo_opens_a_home_imports_and_syncs(world, tmp_path):
    rows = [{"session": 7, "role": "human", "text": "The hazel queue."}, {"session": 7}]
    file = jsonl(tmp_path / "more.jsonl", rows)
    claude_log("monday", world.shop, "The birch queue.")
    with Memo(home=tmp_path / "other") as memo:
        counts = {"sessions": 1, "messages": 1, "skipped": 0, "withheld": 0, "notes": 0}
        has(memo.import_sessions(file), counts | {"bad": 1, "errors": [str]})
        has(memo.import_sessions(path=str(file)), {"messages": 0, "skipped": 1})
        has(memo.sync(), {"sessions": 1, "messages": 1, "warnings": list})
        has(memo.sync(), {"messages": 0})
    memo = Memo(str(tmp_path / "other"))
    has(memo.call("memo_stats"), {"sessions": 2, "hosts": {"claude-code": 1}})
    memo.close()


def test_a_call_has_a_folder_a_session_and_a_time(world):
    now = MAY + timedelta(days=11)
    with Memo() as memo:
        saved = memo.call("memo_remember", {"text": "Use pgbouncer."}, session_id="pool", now=now)
        has(saved["note"], {"sessionId": "pool", "time": int(now.timestamp() * 1000)})
        reply = memo.call(name="memo_search", arguments={"query": '"walnut"'}, cwd=world.blog)
        has(reply, {"sessions": each("sessionId", "theme")})
        reply = memo.call("memo_search", {"query": "what did we do yesterday?"}, now=now)
        has(reply["sessions"][0], {"sessionId": "pool"})
        memo.call("memo_remember", {"text": "Pool it.", "replaces": saved["note"]["id"]})
    hit = call("search", query='"pgbouncer"')["sessions"][0]
    has(hit, {"replacedNotes": [{"id": saved["note"]["id"], "replacedBy": str}]})


@pytest.mark.parametrize(
    ("tool", "arguments", "culprit"),
    [
        ("nonsense", {}, "memo_nonsense"),
        ("search", {"since": "whenever it was"}, "since"),
        ("read", {"sessionId": "absent"}, "absent"),
        ("remember", {}, "text"),
    ],
)
def test_a_wrong_call_names_its_culprit(tool, arguments, culprit):
    with pytest.raises(MemoError, match=culprit):
        call(tool, **arguments)


def test_each_reply_has_the_fields_that_its_page_gives():
    replies = {
        "search": call("search", query="postgres"),
        "read": call("read", sessionId="ledger"),
        "remember": call("remember", text="Vacuum weekly."),
        "impact": call("impact", symbol="levy_rate"),
        "context": call("context", task="Round levy_rate for the ledger"),
        "stats": call("stats"),
        "forget": call("forget", sessionId="pool"),
    }
    shapes = {
        tool.strip("`"): pages.spans(said)[0] for tool, said in pages.rows("docs/tools.md", "Tool")
    }
    assert shapes.keys() == {f"memo_{name}" for name in replies}
    for name, reply in replies.items():
        check_shape(reply, shapes[f"memo_{name}"])
    check_shape(
        replies["remember"]["note"], re.search(r"A note is `(.*?)`", pages.text("docs/tools.md"))[1]
    )


def check_shape(value, shape):
    """A shape is such as ``{ok, index: {bytes}, messages: [{seq, text}]}``."""
    field = r"(\w+)(?:: (?:\[?(\{.*?\})\]?|\[\w+\]))?"
    for name, inner in re.findall(field, shape):
        assert name in value, f"{value} lacks {name}"
        if inner:
            check_shape(value[name][0] if isinstance(value[name], list) else value[name], inner)


def test_search_replies(world):
    event = SAID | {"snippet": str}
    hit = event | {"sessionId": "ledger", "host": "codex", "title": "Ledger", "date": "2026-05-08"}
    hit |= {"mode": "phrase", "project": str(world.shop), "why": dict}
    reply = call("search", query='"serializable transactions"', explain=True, scope="all")
    has(reply, {"sessions": [hit], "notes": [], "limit": 10, "confidence": "strong"})
    assert "serializable transactions" in reply["sessions"][0]["snippet"]
    assert sum(reply["sessions"][0]["why"].values()) > 0
    loose = call("search", query="serializable ledger")["sessions"][0]
    has(loose, {"mode": "terms", "events": [event | {"seq": 0, "role": "user", "time": int}]})
    has(call("search", query="serializble"), {"corrections": {"serializble": "serializable"}})
    has(call("search", query='"zyzzyva quokka"'), {"sessions": [], "confidence": "none"})
    has(call("search", limit=1), {"sessions": [{"sessionId": "pool", "mode": "recent"}]})
    has(call("search", limit=999), {"limit": int, "sessions": each("sessionId", "pool", "ledger")})
    has(call("search", query="levy_rate", kind="code")["code"][0], LEVY | {"snippet": str})


@pytest.mark.parametrize(
    ("phrase", "arguments", "sessions"),
    [
        ("postgres", {"kind": "history"}, {"ledger", "pool"}),
        ("postgres", {"sessionId": "pool"}, {"pool"}),
        ("postgres", {"host": "codex"}, {"ledger"}),
        ("postgres", {"since": "2026-05-10"}, {"pool"}),
        ("postgres", {"since": MAY_MS + 86_400_000}, {"pool"}),
        ("postgres", {"until": "2026-05-08"}, {"ledger"}),
        ("postgres", {"until": "2026-05-10T00:00:00Z"}, {"ledger"}),
        ("walnut", {"scope": "project"}, set()),
        ("walnut", {"scope": "all"}, {"theme"}),
    ],
)
def test_search_narrows(phrase, arguments, sessions):
    assert found(phrase, **arguments) == sessions


def test_search_sizes_snippets_and_filters_notes():
    short, long = (call("search", query="shelf", snippetChars=n)["sessions"][0] for n in (80, 900))
    assert len(short["snippet"]) < 100 < 400 < len(long["snippet"])
    kept, _ = note("Vacuum weekly.", tags=["db", "ops"]), note("Vacuum the hall.", tags="home")
    for tags in ("db,unused", ["ops"]):
        has(call("search", query="vacuum", tags=tags), {"notes": each("id", kept)})


def test_read_a_session():
    reply = call("read", sessionId="ledger", seq=1, before=0, after=0)
    session = {"sessionId": "ledger", "title": "Ledger", "host": "codex"}
    has(reply, session | {"messages": [SAID | {"text": LEDGER[1]}]})
    has(call("read", sessionId="ledger")["messages"][0], {"seq": 0, "role": "user"})
    reply = call("read", sessionId="ledger", seq=2, before=1, after=2)
    has(reply, {"messages": each("seq", 1, 2, 3, 4)})
    cut = call("read", sessionId="ledger", seq=3, before=0, after=0, maxChars=200)
    head, rest = cut["messages"][0]["text"], call("read", **cut["next"])["messages"][0]["text"]
    assert 0 < len(head) <= 200 and rest and LEDGER[3].startswith(head + rest)
    reply = call("read", sessionId="ledger", seq=3, before=0, after=0, offset=15)
    has(reply, {"messages": each("text", LEDGER[3][15:])})
    has(call("read", sessionId="theme", scope="all"), {"title": "Theme"})
    with pytest.raises(MemoError):
        call("read", sessionId="theme", scope="project")


def test_read_a_trail_and_a_symbol():
    old = note("Deploy on Fridays.", about="deploys")
    new = note("Deploy on Mondays.", about="deploys", replaces=old)
    other = note("Staging comes first.", about="deploys")
    trail = [{"id": old, "replacedBy": new}, {"id": new, "replaces": old}]
    has(call("read", noteId=old), {"trail": trail, "related": each("id", other)})
    reply = call("read", symbol="fee", path="us/fees.py")
    place = {"path": "us/fees.py", "line": 1, "symbol": "fee", "kind": "function"}
    has(reply, place | {"firstLine": 1, "lastLine": 2})
    assert "return 'dollar'" in reply["code"]


def test_remember(world):
    text = "Keep levy_rate a fraction."
    arguments = {"text": text, "tags": "tax,money", "kind": "decision", "about": "levy_rate,vat"}
    saved = {"id": str, "text": text, "kind": "decision", "date": str, "time": int}
    saved |= {"author": "agent", "scope": "project"}
    reply = call("remember", **arguments)
    has(reply, {"ok": True, "note": saved, "path": str})
    assert sorted(reply["note"]["tags"]) == ["money", "tax"]
    assert sorted(reply["note"]["about"]) == ["levy_rate", "vat"]
    assert Path(reply["path"]).is_relative_to(world.home) and Path(reply["path"]).exists()
    same = {"id": reply["note"]["id"]}
    has(call("remember", **arguments), {"duplicate": True, "note": same})
    has(call("remember", text="Keep levy_rate a plain fraction."), {"similar": [same]})
    everywhere = note("Answer in English.", scope="global")
    has(call("search", cwd=world.blog), {"notes": [{"id": everywhere, "scope": "global"}]})
    write(world.shop, {"tax.py": "def levy_rate():\n    return 0.25\n"})
    has(call("search", tags="tax"), {"notes": [same | {"stale": True, "staleReason": str}]})


def test_remember_each_kind():
    for kind in ("constraint", "decision", "fact", "preference", "rejected", "todo", "handoff"):
        saved = call("remember", text=f"One {kind}.", kind=kind, scope="project")["note"]
        has(saved, {"kind": kind})
    has(call("remember", text="Go on here.", kind="handoff"), {"note": {"replaces": saved["id"]}})


def test_forget():
    has(call("forget", noteId=note("Vacuum weekly.")), {"ok": True})
    has(call("search", query="vacuum"), {"notes": []})
    has(call("forget", sessionId="pool"), {"ok": True})
    assert found("postgres") == {"ledger"}
    with pytest.raises(MemoError):
        call("forget", sessionId="theme", scope="project")
    has(call("forget", sessionId="theme", scope="all"), {"ok": True})
    assert found("walnut", scope="all") == set()


def test_impact_replies():
    about = note("Keep it a fraction.", about="levy_rate")
    callers = [("total", 5), ("refund", 9)]
    expected = {
        "definitions": [LEVY | {"complexity": 1}],
        "possible": [{"path": "lookup.py", "line": 2, "symbol": "dynamic", "reason": str}],
        "callees": [],
        "tests": [{"path": "tests/test_cart.py", "line": int, "symbol": "test_total", "depth": 2}],
        "counts": {"definitions": 1, "callers": 2, "possible": 1, "callees": 0, "tests": 1},
        "risk": "medium",
        "hedges": list,
        "history": [{"sessionId": "ledger", "host": "codex", "title": "Ledger", "snippet": str}],
        "notes": each("id", about),
    }
    reply = call("impact", symbol="levy_rate")
    has(reply, expected)
    lines = sorted(reply["callers"], key=lambda place: place["line"])
    has(lines, [{"path": "cart.py", "symbol": s, "line": n, "depth": 1} for s, n in callers])
    has(call("impact", symbol="cart.total"), {"callees": [{"path": "tax.py", "line": 1}]})
    has(call("impact", symbol="fee"), {"ambiguous": True, "definitions": [dict, dict]})
    unknown = call("impact", symbol="levy_rat")
    has(unknown, {"definitions": [], "risk": "unknown"})
    assert "levy_rate" in unknown["suggestions"] and unknown["hedges"]


def test_impact_arguments(world):
    deep = call("impact", symbol="levy_rate", depth=2)["callers"]
    assert ("checkout", 2) in [(place["symbol"], place["depth"]) for place in deep]
    pages = [call("impact", symbol="levy_rate", limit=1, offset=n)["callers"] for n in (0, 1)]
    assert sorted(column(page, "symbol") for page in pages) == [["refund"], ["total"]]
    has(call("impact", symbol="fee", path="eu"), {"definitions": each("path", "eu/fees.py")})
    has(
        call("impact", path="tax.py"),
        {"callers": [{"path": "cart.py", "symbol": one} for one in ("total", "refund")]},
    )
    write(world.shop, {"tax.py": "def levy_rate():\n    return 0.25\n"})
    changed = {"path": "tax.py", "change": "changed"}
    has(call("impact", diff="HEAD"), {"definitions": [LEVY | changed], "files": [changed]})


def test_stats(world):
    note("Vacuum weekly.")
    ledger = {"id": "ledger", "title": "Ledger", "cwd": str(world.shop), "createdAt": MAY_MS}
    expected = {"sessions": 3, "messages": 10, "notes": 1, "hosts": {"codex": 1, "dsh": 2}}
    expected |= {"recent": [{"id": "pool"}, ledger | {"date": "2026-05-08", "host": "codex"}]}
    expected |= {"index": {"segments": int, "messages": int, "pending": 0, "bytes": int}}
    has(call("stats"), expected | {"home": str(world.home)})

import json
import os
import shutil
import subprocess
import sys

import pytest

from memo_plugin import Memo, MemoError
from memo_plugin.app import Engine
from memo_plugin.arguments import schema
from tests.helpers import git, repository

MAY_8 = 1_778_248_560_000
DAY = 86_400_000


def test_a_hit_shows_the_passage(load, search):
    filler = "Some other matter came first. " * 30
    load(a=["Which store?", filler + "We chose Postgres for serializable transactions. " + filler])
    hit = search("why did we choose postgres transactions?")["sessions"][0]
    assert "We chose Postgres for serializable transactions." in hit["snippet"]
    assert len(hit["snippet"]) <= 600 and hit["snippet"].endswith(".")
    expected = {"sessionId": "a", "seq": 1, "role": "assistant", "mode": "terms", "host": "import"}
    assert hit | expected == hit
    assert (hit["time"], hit["date"][:7]) == (MAY_8 + 1000, "2026-05")


@pytest.mark.parametrize(
    ("text", "queries"),
    [
        ("我们决定把缓存过期时间改成十分钟", ["缓存", "过期时间", '"过期时间"', "钟"]),
        ("キャッシュの有効期限を十分に変更しました", ["キャッシュ", "有効期限"]),
        ("캐시 만료시간을 십분으로 바꿨습니다", ["캐시", "만료"]),
        (
            "修改了parse_header函数和D盘配置",
            ["parse_header", "parseHeader", "配置", "D盘", "header"],
        ),
        ("the bug is in lib/net/pool.py today", ["lib/net/pool.py", "pool.py", '"net/pool.py"']),
        ("it won’t start at all", ["won't start", '"won\'t start"']),
        ("please re-index it", ["re-index", "reindex", "indexing"]),
        ("pin it to v2.10.1.", ["v2.10.1", "2.10.1", '"v2.10.1"']),
        ("written in C++.", ["c++", '"in c++"']),
        ("the Café Zürich tables", ["cafe", "ZURICH", "table", "Café"]),
        ("a JavaScript-based HTTPServer", ['"javascript"', "http server", "http_server"]),
        ("she bought it", ["buy"]),
    ],
)
def test_words_are_found_however_they_are_spelled(load, search, text, queries):
    decoys = [
        "plan c won the net start",
        "v2.1.10 and 10 more",
        "今天天气很好",
        "java and a server",
    ]
    load(wanted=[text], **{f"decoy{n}": [decoy] for n, decoy in enumerate(decoys)})
    for query in queries:
        hit = search(query)["sessions"][0]
        assert (hit["sessionId"], hit["snippet"]) == ("wanted", text), query


def test_phrases_are_recognised_and_quotes_require_them(load, search, found):
    load(exact=["the circuit is half open now"], apart=["open the half of it"])
    modes = {hit["sessionId"]: hit["mode"] for hit in search("half open")["sessions"]}
    assert modes == {"exact": "phrase", "apart": "terms"}
    assert found('"half open"') == ["exact"]
    assert found('"open half"') == []
    assert found('circuit "of it"') == ["apart"]


def test_a_quote_is_found_among_many_sessions_with_its_words(load, found):
    load(**{f"s{n}": ["open half open door half"[5:]] for n in range(150)}, z=["x y z door open w"])
    assert found('"door open"') == ["z"]


TRACE = "".join(f'  File "/srv/app/m{n}.py", line {n}, in handler_{n}\n' for n in range(420))


@pytest.mark.parametrize(
    "query", ["level:debug", '"half open', "(retry", "NOT", "*", '""', "\0\ud800", TRACE]
)
def test_no_query_is_syntax(load, search, remember, query):
    load(a=["set level:debug, do not retry while half open in handler_7"])
    remember("unrelated walnut")
    reply = search(query)
    assert reply["notes"] == []
    assert len(reply["sessions"]) == any(map(str.isalpha, query))
    json.dumps(reply)


def test_search_keeps_to_the_project(load, search, found, memo, tmp_path):
    shop, other = repository(tmp_path / "shop"), repository(tmp_path / "other")
    load(cwd=shop / "deleted" / "folder", mine=["walnut"])
    load(cwd=other, theirs=["walnut"])
    load(nowhere=["walnut"])
    assert set(found("walnut", cwd=shop)) == {"mine", "nowhere"}
    hits = search("walnut", cwd=shop, scope="all")["sessions"]
    projects = {hit["sessionId"]: hit["project"] for hit in hits}
    assert projects == {"mine": str(shop), "theirs": str(other), "nowhere": None}
    with pytest.raises(MemoError, match="another project"):
        memo.call("memo_read", {"sessionId": "theirs"}, cwd=shop)


def test_other_projects_do_not_sway_the_ranking(load, found):
    load(cwd="/shop", rare=["walnut"], common=["almond"], common2=["almond paste here"])
    load(cwd="/other", **{f"s{n}": ["walnut"] for n in range(30)})
    assert found("almond walnut", cwd="/shop")[0] == "rare"


def test_a_worktree_shares_its_repositorys_notes(remember, search, tmp_path):
    shop, namesake = repository(tmp_path / "shop"), repository(tmp_path / "elsewhere" / "shop")
    git(shop, "worktree", "add", "../shop-hotfix")
    remember("refunds are capped", cwd=tmp_path / "shop-hotfix")
    git(shop, "worktree", "remove", "../shop-hotfix")
    assert len(search("refunds", cwd=shop)["notes"]) == 1
    assert search("refunds", cwd=namesake)["notes"] == []


def test_the_callers_session_is_left_out_unless_named(load, found, search):
    load(me=["walnut?", "no", "walnut queue"], other=["walnut"])
    assert found("walnut", session_id="me") == ["other"]
    hits = search("walnut queue", session_id="me", sessionId="me")["sessions"]
    assert [(hit["sessionId"], hit["seq"]) for hit in hits] == [("me", 2), ("me", 0)]


def test_since_and_until_choose_messages(load, search, found):
    load(long=["walnut first", {"text": "walnut later", "time": MAY_8 + 9 * DAY}])
    load(time=MAY_8 + 3 * DAY, middle=["walnut between"])
    assert found("walnut", since=MAY_8 + DAY, until=MAY_8 + 4 * DAY) == ["middle"]
    assert found("first", since="2026-05-10") == []
    day = search("between")["sessions"][0]["date"]
    assert found("walnut", since=day, until=day) == ["middle"]
    recent = search(since=MAY_8 + DAY)["sessions"]
    assert [(hit["snippet"], hit["mode"]) for hit in recent] == [
        ("walnut later", "recent"),
        ("walnut between", "recent"),
    ]


def test_a_title_is_shown_only_when_nothing_else_matches(load, search):
    load(a=[{"text": "crack the walnut", "title": "Walnut plans"}])
    for query, role in (("walnut", "user"), ("plans", "title")):
        [hit] = search(query)["sessions"]
        assert [one["role"] for one in (hit, *hit.get("events", ()))] == [role]


def test_only_the_latest_title_is_searched(load, found, search):
    load(a=[{"text": "hello", "title": "Walnut plans"}])
    assert search("walnut")["sessions"][0]["title"] == "Walnut plans"
    load(a=[{"text": "hello", "title": "Almond plans"}])
    assert (found("walnut"), found("almond")) == ([], ["a"])


def test_deleting_the_index_loses_nothing(load, search, home):
    load(a=["walnut queue"], b=["walnut"])
    before = search("walnut queue")
    shutil.rmtree(home / "index")
    after = search("walnut queue")
    assert "rebuilt" in after.pop("warnings")[0]
    assert after == before


def test_opening_rebuilds_nothing(load, home):
    load(a=["walnut"])
    before = {path: path.stat().st_mtime_ns for path in (home / "index").iterdir()}
    with Memo(home) as again:
        assert again.call("memo_search", {"query": "walnut"})["sessions"]
    assert {path: path.stat().st_mtime_ns for path in (home / "index").iterdir()} == before
    assert home.stat().st_mode & 0o777 == 0o700


def test_replies_keep_to_their_size(load, search, remember):
    load(**{f"s{n}": [f"胡桃 {n} walnut 队列" * 400] * 4 for n in range(60)})
    for n in range(3):
        remember(f"walnut {n} " + "long " * 300)
    default = search("walnut")
    assert len(json.dumps(default, ensure_ascii=False)) <= 8000
    assert [len(note["text"]) for note in default["notes"]] == [1508] * 3
    large = search("walnut", limit=9999, snippetChars=1e9)
    assert len(json.dumps(large, ensure_ascii=False).encode()) <= 40_000
    assert large["limit"] == 50
    assert "cut" in large["warnings"][0]


def test_the_schemas_are_small(home):
    with Engine(home) as engine:
        declared = [[tool.name, tool.description, schema(tool)] for tool in engine.tools.values()]
    assert len(json.dumps(declared)) <= 6000


@pytest.mark.parametrize(
    ("tool", "arguments", "culprit"),
    [
        ("memo_remember", {}, "`text`"),
        ("memo_remember", {"text": 7}, "`text`"),
        ("memo_remember", {"text": "  "}, "`text`"),
        ("memo_remember", {"text": "x", "tags": [1]}, "`tags`"),
        ("memo_search", {"query": ["x"]}, "`query`"),
        ("memo_search", {"query": "x" * 200_000}, "`query`"),
        ("memo_search", {"limit": "many"}, "`limit`"),
        ("memo_search", {"limit": float("nan")}, "`limit`"),
        ("memo_search", {"since": "soon"}, "`since`"),
        ("memo_search", {"scope": "world"}, "`scope` must be one of all, project"),
        ("memo_search", {"sesionId": "x"}, "Did you mean `sessionId`"),
        ("memo_search", {"query": "x", "sessionId": "nope"}, "nope"),
        ("memo_read", {}, "`sessionId`"),
        ("memo_recall", {}, "memo_search"),
    ],
)
def test_a_wrong_argument_is_named(memo, tool, arguments, culprit):
    with pytest.raises(MemoError, match=culprit):
        memo.call(tool, arguments)


def test_reading_around_a_hit(load, memo):
    load(a=[f"message {n}" for n in range(20)])
    reply = memo.call("memo_read", {"sessionId": "a", "seq": 10, "before": 1, "after": 2})
    assert [message["text"] for message in reply["messages"]] == [
        f"message {n}" for n in (9, 10, 11, 12)
    ]
    assert "next" not in reply


@pytest.mark.parametrize("chars", [200, 6000, 36_000])
def test_following_next_reads_a_session_whole(load, memo, chars):
    texts = ["short", "长" * 20_000, 'quoted "\n' * 900, *(f"m{n}" for n in range(450))]
    load(a=texts)
    arguments, read = {"sessionId": "a", "maxChars": chars}, {}
    while arguments:
        reply = memo.call("memo_read", arguments)
        assert sum(len(message["text"]) for message in reply["messages"]) <= chars
        assert len(json.dumps(reply, ensure_ascii=False).encode()) <= 40_000
        for message in reply["messages"]:
            read[message["seq"]] = read.get(message["seq"], "") + message["text"]
        arguments = reply.get("next")
    assert list(read.values()) == texts


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX locale")
def test_a_project_has_one_name_in_any_locale(tmp_path):
    folders = [str(repository(tmp_path / "工作 区")), "D:\\工作 区\\café-app"]
    script = (
        "import json, sys; from memo_plugin.store.projects import project\n"
        "print(json.dumps([project(folder) for folder in json.load(sys.stdin)]))"
    )
    env = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    given = json.dumps(folders).encode()
    named = subprocess.check_output([sys.executable, "-c", script], input=given, env=env)
    assert json.loads(named) == folders

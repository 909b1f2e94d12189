import subprocess
import sys
import unicodedata
from datetime import datetime
from itertools import groupby

import pytest

from memo_plugin.text import keywords, terms, unicode
from memo_plugin.text.matches import highlights


@pytest.mark.parametrize(
    ("said", "asked"),
    [
        ("Исправили ошибку в конфигурации сервера", "конфигурация"),
        ("Исправили ошибку в конфигурации сервера", "сервер"),
        ("для нового релиза", "новый"),
        ("ещё один отчёт", "отчеты"),
        ("οι ρυθμίσεις του διακομιστή", "διακομιστής"),
        ("किताबें पढ़ो", "किताब"),
        ("عَدَّلْنَا مِلَفَّ الفُرْنِ", "ملف"),
        ("عَدَّلْنَا مِلَفَّ الفُرْنِ", "الفرن"),
        ("عدلنا ملف الفرن", "مِلَفَّ"),
        ("שָׁלוֹם עוֹלָם", "שלום"),
        ("שלום עולם", "שָׁלוֹם"),
        ("Ayer cambiamos todo", "¿por qué lo cambiaron?"),
        ("Alte Häuser", "wo ist das Haus"),
        ("Vous gardez Redis", "pourquoi le garder"),
        ("the limit is 25,000 rows", "25000"),
        ("the limit is 25000 rows", "25,000"),
        ("about 1,250,000 rows", "1250000"),
        ("it took 350ms", "350 ms"),
        ("it took 350 ms", "350ms"),
    ],
)
def test_another_form_of_a_word_is_found(load, search, said, asked):
    load(right=[said], other=["walnut орех 26,001"])
    reply = search(asked)
    assert [hit["sessionId"] for hit in reply["sessions"]] == ["right"]
    assert "corrections" not in reply


def test_only_units_and_thousands_change_a_number():
    assert [token.term for token in terms.tokens("1234abc 1,2 3,4567")] == [
        *("1234abc", "1", "2", "3", "4567")
    ]


@pytest.mark.parametrize(
    ("question", "language"),
    [
        ("why did the workers die in the LA region", None),
        ("MIT license", None),
        ("warum haben wir Postgres", "german"),
        ("почему Postgres", "russian"),
    ],
)
def test_a_language_is_told_only_when_it_is_sure(question, language):
    assert keywords.language_of(terms.wording(question)) == language


def test_foreign_function_words_match_nothing(load, found):
    load(right=["выбрали Postgres"], other=["почему мы здесь"])
    assert found("почему мы выбрали Postgres") == ["right"]


@pytest.mark.parametrize(
    "marks", ["\u0301\u0316", "\u0e38\u0e48", "\u094d\u093c", "\u0f73\u0f71", "\uff9e\u3099"]
)
def test_a_run_of_marks_is_never_sorted_whole(monkeypatch, marks):
    """Sorting the marks is the one step that is quadratic."""
    normalize, longest = unicodedata.normalize, []

    def watched(form, text):
        parted = "".join(normalize("NFKD", character) for character in text)
        runs = groupby(parted, key=lambda character: unicodedata.combining(character) > 0)
        longest.append(max((len(list(run)) for marked, run in runs if marked), default=0))
        return normalize(form, text)

    monkeypatch.setattr(unicodedata, "normalize", watched)
    text = "a" + marks * 45_000 + " walnut"
    assert terms.tokens(text)[-1].term == terms.wording(text)[-1] == "walnut"
    assert max(longest) <= 2 * unicode.MAX_MARKS


def test_a_chinese_word_is_not_matched_by_one_of_its_characters(load, found):
    load(hooks=["研究生命周期钩子的执行顺序"], hiring=["招聘了一个研究生做测试"])
    assert found("生命周期") == ["hooks"]


def test_chinese_function_words_match_only_when_asked_alone(load, found):
    load(lunch=["我们中午吃了面条"], other=["他走了"])
    assert found("我们讨论过消息队列吗") == []
    assert found("我们") == ["lunch"]


def test_a_chinese_question_is_as_confident_as_its_english_twin(load, search):
    load(
        english=["The ledger is on Postgres, for its transactions"],
        chinese=["账本放在 Postgres，因为需要事务"],
        other=["我们为什么选了红色的图标", "消息已经发出"],
    )
    for chinese, english, confidence in [
        ("为什么我们选了 Postgres？", "Why did we choose Postgres?", "strong"),
        ("账本的备份和加密策略是什么", "What is the ledger's backup and encryption policy", "weak"),
    ]:
        assert search(chinese)["confidence"] == search(english)["confidence"] == confidence


def test_only_real_chinese_words_are_highlighted():
    text = "我们的研究生看了生命周期"
    spans = highlights(text, "我们的生命周期是什么")
    assert [text[start:end] for start, end in spans] == ["生命周期"]


def test_part_of_the_dictionary_cuts_as_all_of_it_does():
    whole = keywords._tokenizer()
    whole.FREQ, whole.total = whole.gen_pfdict(whole.get_dict_file())
    whole.initialized = True
    assert whole.total == keywords.TOTAL_COUNT
    for text in ("研究生命周期钩子的执行顺序", "招聘了一个研究生做测试", "幂等鉴权與連線𠀀"):
        assert keywords.cut_chinese(text) == list(whole.cut(text))


def test_jieba_is_loaded_only_for_chinese_and_leaves_no_trace(tmp_path, home, load, monkeypatch):
    load(one=["缓存过期 walnut"])
    (temporary := tmp_path / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(temporary))
    script = f"""
import sys, memo_plugin
with memo_plugin.Memo({str(home)!r}) as memo:
    for query, loaded in [("walnut", False), ("キャッシュの期限", False), ("缓存", True)]:
        memo.call("memo_search", {{"query": query}})
        assert ("jieba" in sys.modules) == loaded, query
"""
    (file := tmp_path / "script.py").write_text(script, "utf-8")
    done = subprocess.run([sys.executable, file], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert not list(temporary.iterdir())


def test_a_chinese_question_of_time_alone_is_not_answered_by_an_old_mention(load, search):
    load(old=["我们上周做了这个"])
    assert search("我们上周做了什么", now=datetime(2026, 9, 1))["sessions"] == []

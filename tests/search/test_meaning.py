"""Search by meaning, with the real models. ``REAL_MODELS`` names a folder that holds them."""

import os
import shutil
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest

from memo_plugin.errors import MemoError
from memo_plugin.index import vectors
from memo_plugin.model import Message
from memo_plugin.rank.encoders import loading, model_files
from memo_plugin.search import meaning as building
from tests.helpers import FakeHost

LIMIT = "we allow only 100 calls a minute"
HISTORY = {
    "limit": [LIMIT],
    "ledger": ["Use Postgres for the ledger, since we need serializable transactions"],
    "button": ["The button should be blue and have rounded corners"],
    "puppy": ["My puppy chewed the sofa again"],
}


@pytest.fixture
def models():
    if not os.environ.get("REAL_MODELS"):
        pytest.skip("needs the models in the folder REAL_MODELS")
    return Path(os.environ["REAL_MODELS"])


@pytest.fixture
def configure(home, memo, models):
    def configure(*lines, meaning=True, models=models):
        head = [f"meaning = {str(meaning).lower()}", f"models = '{models}'"]
        (home / "config.toml").write_text("\n".join([*head, *lines]), "utf-8")

    return configure


@pytest.fixture
def on(configure):
    configure()


@pytest.fixture
def offline(monkeypatch):
    monkeypatch.setattr("socket.socket.connect", lambda *_: pytest.fail("the network was used"))


def signs_of(text):
    rows = vectors.rows(*loading.word_vectors().of_passages([text]))
    return rows["signs"][0].tobytes()


def is_stored(home, text):
    return any(signs_of(text) in path.read_bytes() for path in home.rglob("*") if path.is_file())


def test_the_cross_encoder_scores_as_its_makers_do(models):
    # The example of its model card, where the logits are 8.6 and -4.3.
    score, asked = loading.cross_encoder(str(models)).score, "How many people live in Berlin?"
    answer = (
        "Berlin had a population of 3,520,031 registered inhabitants in an area of 891.82 "
        "square kilometers."
    )
    assert score(asked, answer) == pytest.approx(8.6, abs=0.5)
    assert score(asked, "Berlin is well known for its museums.") == pytest.approx(-4.3, abs=0.5)


def test_a_session_is_found_without_a_shared_word(on, offline, load, search):
    load(**HISTORY)
    reply = search("rate limiting", explain=True)
    hit = reply["sessions"][0]
    assert (hit["sessionId"], hit["snippet"], hit["mode"]) == ("limit", LIMIT, "meaning")
    assert "vectors" in hit["why"]
    assert reply["confidence"] == "weak" and "warnings" not in reply
    assert search("What did we decide about rate limiting?")["sessions"][0]["sessionId"] == "limit"
    assert search("chocolate cake recipe")["confidence"] == "none"


def test_a_note_is_found_without_a_shared_word(on, remember, search, tmp_path):
    for (text,) in HISTORY.values():
        remember(text)
    assert search("rate limiting")["notes"][0]["text"] == LIMIT
    assert search("rate limiting", tags="other")["notes"] == []
    (tmp_path / "elsewhere").mkdir()
    assert search("rate limiting", cwd=tmp_path / "elsewhere")["notes"] == []


def test_a_message_is_found_within_a_session(on, load, search):
    load(long=[text for (text,) in HISTORY.values()])
    assert search("dog", sessionId="long")["sessions"][0]["seq"] == 3


def test_each_signal_is_explained_and_can_be_disabled(configure, load, search, found):
    configure()
    load(**HISTORY)

    def signals():
        return search("ledger transactions", explain=True)["sessions"][0]["why"].keys()

    assert {"vectors", "reread"} <= signals()
    configure("disabled_signals = ['reread']")
    assert "vectors" in signals() and "reread" not in signals()
    configure("disabled_signals = ['vectors']")
    assert "reread" in signals() and "vectors" not in signals()
    assert found("rate limiting") == []


def test_the_cross_encoder_chooses_the_passage_to_show(configure, load, search):
    configure()
    answer = "Our office dog gets dry kibble and boiled chicken twice a day."
    said = [
        "The hot dog stand by the office is closed.",
        "Noted, and the build is green again after the last change to the installer.",
        "Please rename the settings page and move its button to the left.",
        answer,
    ]
    load(chat=said)
    question = "What is the office dog fed?"
    assert answer in search(question)["sessions"][0]["snippet"]
    configure("disabled_signals = ['reread']")
    assert search(question)["sessions"][0]["seq"] == 0


def test_the_best_passages_are_reread_whole(on, load, search, models, monkeypatch):
    said = [f"Ledger {n} is audited. " + "It keeps every account. " * 12 + "End" for n in range(60)]
    load(long=["\n\n".join(said)])
    read = []
    reader = loading.cross_encoder(str(models))
    monkeypatch.setattr(reader, "score", lambda _, passage: read.append(passage) or 0.0)
    search("audited ledger")
    assert 24 <= len(read) <= 27 and set(read) <= set(said)


def test_a_quote_still_requires_its_words(on, load, found):
    load(**HISTORY)
    assert found('"rate limiting"') == []


def test_vectors_keep_to_the_scope(on, load, found, tmp_path):
    here, there = tmp_path / "here", tmp_path / "there"
    here.mkdir(), there.mkdir()
    late = {"text": "My puppy chewed the sofa again", "time": 1_790_000_000_000}
    load(cwd=here, both=[LIMIT, late])
    assert found("rate limiting", cwd=here) == ["both"]
    assert found("rate limiting", cwd=there) == []
    assert found("rate limiting", cwd=there, scope="all") == ["both"]
    assert found("rate limiting", cwd=here, session_id="both") == []
    assert found("rate limiting", cwd=here, since="2026-08-01") == []
    assert found("dog", cwd=here, since="2026-08-01") == ["both"]


def test_a_neighbour_out_of_scope_is_not_reread(on, load, search, models, monkeypatch):
    load(both=[LIMIT, {"text": "My puppy chewed the sofa again", "time": 1_790_000_000_000}])
    read = []
    reader = loading.cross_encoder(str(models))
    monkeypatch.setattr(reader, "score", lambda _, passage: read.append(passage) or 0.0)
    search("puppy", since="2026-08-01")
    assert read == ["My puppy chewed the sofa again"]


def test_a_document_is_found_without_a_shared_word(on, memo, search):
    names = [memo.add_document(text=text)["documentId"] for (text,) in HISTORY.values()]
    reply = search("rate limiting", kind="documents")
    assert reply["documents"][0]["documentId"] == names[0] and "warnings" not in reply
    assert "reread" in search("calls a minute", explain=True)["documents"][0]["why"]
    assert "documents" not in search("chocolate cake recipe")
    memo.call("memo_forget", {"documentId": names[0]})
    assert names[0] not in str(search("rate limiting", kind="documents"))


@pytest.mark.parametrize("command", ["forget", "purge", "meaning"])
def test_a_documents_vectors_are_made_by_a_sync_and_go_with_it(on, memo, cli, home, command):
    name = memo.add_document(text=LIMIT, title="Limits")["documentId"]
    memo.sync()
    assert is_stored(home, f"Limits\n{LIMIT}")
    rest = {"forget": ["--erase", name, "--yes"], "purge": ["--yes"], "meaning": ["off"]}
    cli(command, *rest[command])
    assert not is_stored(home, f"Limits\n{LIMIT}")


def test_a_hidden_session_is_not_nominated(on, load, found, memo):
    load(**HISTORY)
    memo.call("memo_forget", {"sessionId": "limit"})
    assert "limit" not in found("rate limiting")


@pytest.mark.parametrize("still_on", [True, False])
@pytest.mark.parametrize("command", [("forget", "--erase", "limit"), ("purge",)])
def test_vectors_are_erased_with_their_text(configure, load, found, cli, home, command, still_on):
    configure()
    load(**HISTORY)
    assert is_stored(home, LIMIT)
    configure(meaning=still_on)
    cli(*command, "--yes")
    assert not is_stored(home, LIMIT)
    assert is_stored(home, HISTORY["puppy"][0]) == (command != ("purge",))
    configure()
    assert "limit" not in found("rate limiting")


def test_an_excluded_turn_is_veiled_and_then_erased(configure, load, found, cli, home, tmp_path):
    configure()
    secret = tmp_path / "secret"
    load(cwd=tmp_path / "open", mixed=["My puppy chewed it", {"text": LIMIT, "cwd": str(secret)}])
    assert found("rate limiting", scope="all") == ["mixed"]
    configure(f"excluded_projects = ['{secret}']")
    assert found("rate limiting", scope="all") == []
    cli("forget", "--erase", "--excluded", "--yes")
    assert not is_stored(home, LIMIT)
    cli("sync")
    assert found("dog", scope="all") == ["mixed"]


def test_redacting_again_takes_the_old_vector(configure, load, cli, home):
    configure()
    load(**HISTORY)
    configure("redact_patterns = ['calls a minute']")
    cli("redact", "--yes")
    assert not is_stored(home, LIMIT)


def test_a_sync_makes_the_vectors_unless_it_is_a_hooks(on, memo, search, found):
    host = FakeHost(memo._engine)
    host.logs["one"] = [Message(role="user", text=LIMIT, time=1_778_248_560_000)]
    memo._engine.sync(index=False)
    assert "memo sync" in search("rate limiting")["warnings"][0]
    assert memo.sync()["warnings"] == []
    assert len(found("rate limiting")) == 1 and "warnings" not in search("rate limiting")


def test_results_do_not_depend_on_how_vectors_are_split(on, load, search, home, monkeypatch):
    load(**HISTORY)
    whole = search("database for a dog", explain=True)
    shutil.rmtree(home / "vectors")
    monkeypatch.setattr(building, "_BATCH_CHARS", 1)
    monkeypatch.setattr(vectors, "_FULL_ROWS", 1)
    load(**HISTORY)
    assert len(list((home / "vectors").iterdir())) > 1
    assert search("database for a dog", explain=True) == whole


@pytest.mark.parametrize("damage", [lambda data: data[:-1] + bytes([data[-1] ^ 1]), lambda _: b""])
def test_damaged_vectors_are_admitted_and_made_again(on, load, search, found, memo, home, damage):
    load(**HISTORY)
    (file,) = (home / "vectors").iterdir()
    file.write_bytes(damage(file.read_bytes()))
    reply = search("ledger")
    assert reply["sessions"][0]["sessionId"] == "ledger" and "memo sync" in reply["warnings"][0]
    memo.sync()
    assert found("rate limiting")[0] == "limit"


def test_a_missing_model_costs_a_warning(configure, offline, load, search, tmp_path):
    configure(models=tmp_path / "empty")
    load(**HISTORY)
    reply = search("rate limiting")
    assert reply["sessions"][0]["sessionId"] == "limit"
    assert "memo meaning on" in reply["warnings"][0]


@pytest.mark.parametrize("name", ["model.safetensors", "tokenizer.json"])
def test_a_damaged_model_costs_a_warning(configure, load, search, cli, models, tmp_path, name):
    folder = tmp_path / "models" / model_files.CROSS_ENCODER
    folder.mkdir(parents=True)
    for file in model_files.cross_encoder(models)[:2]:
        if file.name != name:
            (folder / file.name).symlink_to(file)
    (folder / name).write_bytes(b"{")
    configure(models=tmp_path / "models")
    load(**HISTORY)
    reply = search("ledger")
    assert reply["sessions"][0]["sessionId"] == "ledger"
    assert str(folder / name) in reply["warnings"][0]
    assert str(folder / name) in cli("doctor", status=1).out


def test_without_the_extra_words_still_search(home, load, search, cli, monkeypatch):
    monkeypatch.setattr(model_files, "_LIBRARIES", ("no_such_package",))
    loading._word_vectors.cache_clear()
    assert "memo-plugin[meaning]" in cli("meaning", "on", "--yes", status=1).err
    (home / "config.toml").write_text("meaning = true")
    assert "memo-plugin[meaning]" in load(**HISTORY)["warnings"][0]
    reply = search("ledger")
    assert reply["sessions"] and "memo-plugin[meaning]" in reply["warnings"][0]


def test_text_that_the_models_cannot_read_ranks_no_worse(configure, load, search, found):
    chinese = {"cache": ["缓存过期之后重新读取 Postgres 数据库"], "expiry": ["令牌过期了"]}
    english = {"talk": ["Hello", "Postgres is the database that keeps the ledger and the accounts"]}
    configure()
    load(**HISTORY, **chinese, **english)
    with_meaning = search("缓存为什么过期"), found("Postgres").index("cache")
    configure(meaning=False)
    assert with_meaning == (search("缓存为什么过期"), found("Postgres").index("cache"))


@pytest.mark.parametrize("question", ["the", "?", "\ud800 dog", "dog " * 5000, "a\nb", "é" * 99])
def test_any_question_is_answered(on, load, search, question):
    load(**HISTORY, odd=["ok", "x" * 50_000, "dog " * 20_000, "?", "🙂 dog?"])
    assert "warnings" not in search(question, now=datetime(2026, 6, 1, tzinfo=UTC))


def test_every_word_of_a_long_text_is_in_one_passage(models):
    model, text = loading.word_vectors(), "puppy sofa ledger button minute " * 13
    sources, passages = model.of_passages(["ok", text, "", "blue corners"])
    assert sources.tolist() == [1, 1, 1, 3]
    whole = model.of_words([word.text for word in model.words(text)]).sum(axis=0)
    assert np.allclose(passages[:3].sum(axis=0), whole, atol=1e-2)


def test_switching_on_asks_before_it_downloads(configure, load, found, cli, models, monkeypatch):
    folder = Path("models").resolve()
    monkeypatch.setattr(model_files, "fetch", lambda to: to.symlink_to(models))
    configure(meaning=False, models=folder)
    load(**HISTORY)
    refused = cli("meaning", "on", typed="n\n", status=1).out
    assert model_files.CROSS_ENCODER in refused and "MB" in refused and not folder.exists()
    assert "--yes" in cli("meaning", "on", typed="", status=1).err
    assert found("rate limiting") == []
    assert "Meaning is on" in cli("meaning", "on", typed="y\n").out
    assert found("rate limiting")[0] == "limit"


def test_switching_off_deletes_the_vectors(on, load, found, cli, home):
    load(**HISTORY)
    assert cli("meaning", "off", "--json").json()["meaning"] is False
    assert not (home / "vectors").exists() and found("rate limiting") == []


def test_the_models_folder_must_be_absolute(home, memo):
    (home / "config.toml").write_text("models = 'here'")
    with pytest.raises(MemoError, match="models needs an absolute path"):
        memo.sync()


def test_nothing_of_it_is_imported_while_it_is_off(home, load, remember):
    load(**HISTORY)
    remember(LIMIT)
    script = (
        "import sys, memo_plugin; memo = memo_plugin.Memo(); memo.sync();"
        "memo.call('memo_search', {'query': 'ledger calls'}); print(*sys.modules)"
    )
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    names = done.stdout.split()
    own = {part for name in names if name.startswith("memo_plugin") for part in name.split(".")}
    assert own.isdisjoint({"meaning", "vectors", "encoders"})
    assert set(names).isdisjoint(model_files._LIBRARIES)

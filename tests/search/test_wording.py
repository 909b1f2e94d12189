import pytest

ERROR = 'unknown flag "--dry" in "sync"'


def test_a_word_that_the_sessions_hold_is_no_typo_for_the_notes(load, remember, search):
    load(one=["the cache is stale"])
    remember("Keep the state in Redis")
    reply = search("stale")
    assert len(reply["sessions"]) == 1 and not reply["notes"] and "corrections" not in reply


def test_a_word_that_a_note_holds_is_no_typo_for_the_sessions(load, remember, search):
    load(one=["keep the state in Redis"])
    remember("The cache is stale")
    reply = search("stale")
    assert len(reply["notes"]) == 1 and not reply["sessions"] and "corrections" not in reply
    assert search("stale Rediss")["corrections"] == {"Rediss": "redis"}


def test_a_word_of_another_project_is_still_a_typo(load, remember, search, tmp_path):
    here, there = tmp_path / "here", tmp_path / "there"
    here.mkdir()
    load(cwd=there, one=["the cache is stale"])
    remember("Keep the state in Redis", cwd=here)
    assert search("stale", cwd=here)["corrections"] == {"stale": "state"}


def test_a_pasted_error_is_not_emptied_by_its_quotes(load, remember, search):
    load(one=['it says unknown flag "--force" in "push"'])
    remember("An unknown flag means that the binary is old")
    reply = search(ERROR)
    assert reply["sessions"] and reply["notes"]


@pytest.mark.parametrize(
    ("query", "phrase"),
    [
        (ERROR, "--dry"),
        ('"to be or not" walnut', "To be, or not"),
        ("state of the walnut", "state of the walnut"),
        ('"cafe of the walnut"', "Café of the walnut"),
    ],
)
def test_a_phrase_hit_shows_the_phrase(load, search, query, phrase):
    filler = "Straße lorem ipsum. " * 40
    load(one=[f"walnut state, walnut cafe. {filler} {ERROR} {filler} so {phrase} here. {filler}"])
    (hit,) = search(query)["sessions"]
    assert hit["mode"] == "phrase" and phrase in hit["snippet"]

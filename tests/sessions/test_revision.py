"""What stays and what goes when a whole session is read again."""

import pytest

from memo_plugin.model import Action, Log, Message, Source, Transcript


@pytest.fixture
def offer(memo):
    """Sync a log of these texts, in which a capital begins a reply, and read the session."""
    times = {}

    def offer(*texts, version=1, token=None, ids=False, ran=()):
        messages = [
            Message(
                role="assistant" if text[0].isupper() else "user",
                text=text,
                time=times.setdefault(text.split()[0], 1000 * (len(times) + 1)),
                id=str(at) if ids else None,
            )
            for at, text in enumerate(texts)
        ]
        actions = [
            Action(kind="command", id="1", time=messages[-1].time, command=one, exit=0)
            for one in ran
        ]
        whole = Transcript(session="s", messages=messages, actions=actions, whole=True, lossy=True)
        memo._engine.plugins.sources["fake"] = Source(
            name="fake",
            folder="~",
            version=version,
            logs=lambda folder: [Log(key="s", token=token or str(texts))],
            read=lambda log, cursor: [whole],
        )
        memo.sync()
        stored = memo.call("memo_read", {"sessionId": "s", "after": 50})["messages"]
        return [f"({one['text']})" if one.get("rewound") else one["text"] for one in stored]

    return offer


@pytest.mark.parametrize("ids", [False, True])
def test_turns_that_were_taken_back_are_marked_until_they_return(offer, ids):
    offer("one", "One", "two", "Two", ids=ids)
    assert offer("one", "One", ids=ids) == ["one", "One", "(two)", "(Two)"]
    assert offer("one", "One", "two", "Two", ids=ids) == ["one", "One", "two", "Two"]
    assert offer("one", "One", "three", ids=ids) == ["one", "One", "(two)", "(Two)", "three"]


def test_a_grown_reply_replaces_its_start_and_half_a_secret(offer):
    offer("key?", "Use ghp_a1B2c3")
    grown = offer("key?", "Use ghp_a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8 here")
    assert grown == ["key?", "Use [redacted] here"]


def test_a_mask_does_not_make_two_messages_one(offer):
    offer("<private>ann</private> ordered walnuts", ids=True)
    assert offer("what next", ids=True) == ["[private] ordered walnuts", "what next"]


def test_a_session_finds_what_was_cleared_from_it(offer, found):
    offer("walnut", "Yes")
    offer("almond", "No")
    assert (found("walnut", session_id="s"), found("almond", session_id="s")) == (["s"], [])


def test_a_better_reader_removes_its_own_mistakes_only(offer):
    offer("one", "One")
    offer("noise", "Noise", "two", "Two", token="same")
    assert offer("two", "Two", version=2, token="same") == ["one", "One", "two", "Two"]


def test_an_upgrade_that_meets_a_shortened_log_keeps_whole_turns(offer):
    offer("noise", "one", "One", "two", "Two")
    assert offer("one", "One", version=2) == ["one", "One", "(two)", "(Two)"]


def test_a_command_outlasts_its_log_and_its_id(offer, cli):
    offer("one", "One", ran=["make walnut"], ids=True)
    offer("two", "Two", ran=["make almond"], ids=True)
    offer("two", "Two", ran=["make almond"], ids=True, version=2)
    assert [cli("export").out.count(word) for word in ("walnut", "almond")] == [1, 1]

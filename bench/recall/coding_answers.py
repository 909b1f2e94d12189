"""The messages that state the answers to the ``why`` questions of the entireio/cli history.

``coding_answers.jsonl`` is model-labelled, from the gold sessions and without any search's
results. Of a session longer than 25,000 characters the model saw the lines on the question's topic.
A row holds a question's ``id`` and at most three ``messages``, or none if no gold session was found
to state the answer. A message is known by its ``session``, ``time`` and ``role``, which outlast its
``seq``. ``start`` and ``end`` are the characters of its stored text that give the answer.
"""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from bench.recall.coding import CodingQuestion

LABELS = Path(__file__).with_suffix(".jsonl")

#: Session, time and role.
Message = tuple[str, int, str]


def labelled(asked: Iterable[CodingQuestion], thread_of: dict[str, str]) -> dict[str, set[Message]]:
    """By question id. Another history may use the same ids, so a label must be in a gold thread."""
    rows = map(json.loads, LABELS.read_bytes().splitlines())
    labels = {row["id"]: row["messages"] for row in rows}
    answers = {
        question.id: {
            (each["session"], each["time"], each["role"])
            for each in labels.get(question.id, ())
            if thread_of.get(each["session"]) in question.gold
        }
        for question in asked
    }
    return {name: messages for name, messages in answers.items() if messages}


def shown(answers: set[Message], hits: list[dict[str, Any]]) -> bool:
    """Whether one of the answers is a hit's own message or among its ``events``."""
    return any(
        _message(hit, event) in answers for hit in hits for event in (hit, *hit.get("events", ()))
    )


def leads(answers: set[Message], hits: list[dict[str, Any]]) -> bool:
    """Whether one of the answers is the first hit's own message."""
    return any(_message(hit, hit) in answers for hit in hits[:1])


def _message(hit: dict[str, Any], event: dict[str, Any]) -> Message:
    return hit["sessionId"], event.get("time", 0), event.get("role", "")

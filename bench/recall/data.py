"""LongMemEval and LoCoMo as histories with questions. An engine sees text, role and time only."""

import json
import lzma
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from hashlib import blake2b
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

import ijson

#: LoCoMo's first conversations are tuned on; the others are untouched.
TUNED_CONVERSATIONS = 5
_LOCOMO_TYPES = {1: "multi-hop", 2: "temporal", 3: "open-domain", 4: "single-hop", 5: "adversarial"}


@dataclass
class Session:
    id: str
    time: datetime
    #: Role and text. None is blank, so a message's place here is its ``seq`` in Memo.
    messages: list[tuple[str, str]]


@dataclass
class Question:
    text: str
    type: str
    now: datetime
    gold: set[str]
    #: The session and seq of each turn that holds the answer.
    evidence: set[tuple[str, int]] = field(default_factory=set)


@dataclass
class History:
    """What goes into one store, and what is asked of it."""

    name: str
    sessions: list[Session]
    questions: list[Question]


def _open(path: Path) -> BinaryIO:
    return lzma.open(path) if path.suffix == ".xz" else path.open("rb")


def _opaque(session_id: str) -> str:
    """Upstream's gold ids contain the word "answer"."""
    return blake2b(session_id.encode(), digest_size=8).hexdigest()


def _longmemeval_time(text: str) -> datetime:
    return datetime.strptime(re.sub(r" \(\w+\)", "", text), "%Y/%m/%d %H:%M")


def longmemeval(path: Path) -> Iterator[History]:
    """One history per question, streamed, since LongMemEval-M is 2.7 GB."""
    with _open(path) as file:
        for item in ijson.items(file, "item", use_float=True):
            sessions: dict[str, Session] = {}
            gold = set(map(_opaque, item["answer_session_ids"]))
            now = _longmemeval_time(item["question_date"])
            question = Question(item["question"], item["question_type"], now, gold)
            names = map(_opaque, item["haystack_session_ids"])
            haystack = zip(names, item["haystack_dates"], item["haystack_sessions"], strict=True)
            for name, date, turns in haystack:
                turns = [turn for turn in turns if turn["content"].strip()]
                if turns and name not in sessions:
                    messages = [(turn["role"], turn["content"]) for turn in turns]
                    sessions[name] = Session(name, _longmemeval_time(date), messages)
                    marked = (seq for seq, turn in enumerate(turns) if turn.get("has_answer"))
                    question.evidence.update((name, seq) for seq in marked)
            yield History(item["question_id"], list(sessions.values()), [question])


def pooled(histories: Iterable[History]) -> History:
    """Many haystacks in one store. A session in several keeps the date that it has first."""
    sessions: dict[str, Session] = {}
    questions = []
    for history in histories:
        questions += history.questions
        for session in history.sessions:
            sessions.setdefault(session.id, session)
    return History("pooled", list(sessions.values()), questions)


def _locomo_time(text: str) -> datetime:
    if "年" not in text:
        return datetime.strptime(text, "%I:%M %p on %d %B, %Y")
    year, month, day, hour, minute = (*map(int, re.findall(r"\d+", text)), 0)[:5]
    afternoon = re.search("下午|晚上|中午|傍晚", text) is not None
    return datetime(year, month, day, hour % 12 + 12 * afternoon, minute)


def _conversation(sample: dict[str, Any]) -> History:
    talk, sessions, turns = sample["conversation"], [], {}
    for key in filter(re.compile(r"session_\d+").fullmatch, talk):
        name = _opaque(f"{sample['sample_id']} {key}")
        said = [turn for turn in talk[key] if turn["text"].strip()]
        turns |= {turn["dia_id"]: (name, seq) for seq, turn in enumerate(said)}
        messages = [("user", turn["text"]) for turn in said]
        sessions.append(Session(name, _locomo_time(talk[f"{key}_date_time"]), messages))
    now, questions = max(session.time for session in sessions), []
    for item in sample["qa"]:
        if evidence := {turns[name] for name in item["evidence"] if name in turns}:
            gold, kind = {name for name, _ in evidence}, _LOCOMO_TYPES[item["category"]]
            questions.append(Question(item["question"], kind, now, gold, evidence))
    return History(sample["sample_id"], sessions, questions)


def locomo(path: Path, start: int = 0, stop: int | None = None) -> Iterator[History]:
    """One history per conversation, English or Chinese."""
    with _open(path) as file:
        yield from map(_conversation, islice(json.load(file), start, stop))


def write_import(sessions: Iterable[Session], path: Path) -> None:
    """Write sessions as a file for ``Memo.import_sessions``."""
    with path.open("w", encoding="utf-8") as file:
        for session in sessions:
            head = {"session": session.id, "time": session.time.isoformat()}
            for role, text in session.messages:
                file.write(json.dumps(head | {"role": role, "text": text}) + "\n")

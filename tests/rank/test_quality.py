"""The ranking's quality, through ``memo_search``, on the made-up history in ``invented/``.

It guards against a drop and measures nothing: choose no signal or weight by it.
"""

import json
import random
from collections import defaultdict
from datetime import datetime
from pathlib import Path
from statistics import fmean

import pytest

from bench.recall import coding
from bench.recall.systems import configure
from bench.transcripts import ClaudeCode

INVENTED = Path(__file__).with_name("invented")
NOW = datetime(2026, 5, 20, 12)
#: In percent, each less than one question under what Memo reaches. A kind's figure is its mean
#: reciprocal rank.
FLOORS = {
    "why": 88,
    "fact": 85,
    "date": 87,
    "commit, no leak": 98,
    "commit, leak": 98,
    "error": 98,
    "blame": 98,
    "answer shown": 93,
    "strong and right": 60,
    "right if strong": 88,
    "absent, not strong": 87,
}
#: Routine talk names a project's topics and says nothing about them.
TOPICS = {
    "gauge": "alert threshold reading station level dispatcher SMS chart gateway MQTT cache logger",
    "shelf": "catalogue search hold loan fine member session link reminder scanner ISBN import",
}
ROUTINE = [
    ("Now the {0} code.", "I will read the {0} module first, and then see how the {1} uses it."),
    ("Go on.", "The {0} tests pass. Next I will look at the {1} and the {2}."),
    ("Why is that file so long?", "It mixes {0} helpers with {1} helpers. I will split it."),
    (
        "Does the {0} still work?",
        "Yes. I only renamed a variable, because the linter asked for it.",
    ),
    ("Check the {0} too.", "Nothing to change in the {0}. The {1} has an unused import."),
    ("ok", "Let me update the comments on the {0}, the {1} and the {2} in the database layer."),
]


def sections(name):
    """Each heading of a file, with the lines under it."""
    for section in (INVENTED / name).read_text("utf-8").split("\n# ")[1:]:
        heading, *lines = section.strip().splitlines()
        yield heading, lines


def write_session(root, heading, lines):
    name, project, day, title = heading.split(" ", 3)
    start = int(datetime.fromisoformat(f"{day}T10:00").timestamp() * 1000)
    log, chance = ClaudeCode(name, f"/{project}", root=root, time=start), random.Random(name)
    for line in lines:
        match line.split(" ", 1):
            case ">", text:
                log.user(text)
            case "<", text:
                log.assistant(text)
            case "~", text:
                log.compact(text)
            case "$", text if " ! " in text:
                command, output = text.split(" ! ")
                log.call("Bash", {"command": command}, f"Exit code 1\n{output}", error=True)
            case "$", command:
                log.shell(command)
            case "+", text:
                path, code = text.split(" ", 1)
                log.call("Write", {"file_path": f"/{project}/{path}", "content": code})
            case "=", subject:
                printed = f"[main {chance.randbytes(4).hex()[:7]}] {subject}"
                log.shell(f'git commit -am "{subject}"', printed)
            case "*", turns:
                for _ in range(int(turns)):
                    topics = chance.sample(TOPICS[project].split(), 3)
                    log.turn(*(text.format(*topics) for text in chance.choice(ROUTINE)))
            case _:
                raise ValueError(f"{name} has a line of no known kind: {line}")
    log.title(title)


@pytest.fixture(scope="module")
def measure(tmp_path_factory):
    """Gives the figures that Memo reaches with some settings."""
    home, logs = tmp_path_factory.mktemp("home"), tmp_path_factory.mktemp("logs")
    sessions = list(sections("history.txt"))
    for heading, lines in sessions:
        write_session(logs / "claude-code", heading, lines)
    with coding.opened(home, logs) as memo:
        report = memo.sync()
    assert (report["sessions"], report["warnings"]) == (len(sessions), [])

    def measure(**settings):
        configure(home, settings)
        scores = defaultdict(list)
        with coding.opened(home, logs) as memo:
            for kind, lines in sections("questions.txt"):
                for query, *labels in (line.split(" | ") for line in lines):
                    arguments = {"query": query, "scope": "all"}
                    reply = memo.call("memo_search", arguments, cwd=logs, now=NOW)
                    for name, score in judge(kind, reply, *labels):
                        scores[name].append(score)
        return {name: round(100 * fmean(values), 1) for name, values in scores.items()}

    return measure


def judge(kind, reply, gold=None, answer=None):
    found, strong = [hit["sessionId"] for hit in reply["sessions"]], reply["confidence"] == "strong"
    if gold is None:
        yield "absent, not strong", not strong
        return
    yield kind, 1 / (found.index(gold) + 1) if gold in found else 0
    yield "strong and right", strong and found[0] == gold
    if strong:
        yield "right if strong", found[0] == gold
    if answer:
        yield "answer shown", answer in json.dumps(reply["sessions"], ensure_ascii=False)


def below_floor(reached):
    return {name for name, floor in FLOORS.items() if reached.get(name, 0) < floor}


def test_quality_has_not_dropped(measure):
    reached = measure()
    assert reached.keys() == FLOORS.keys()
    assert not below_floor(reached), reached


@pytest.mark.parametrize(
    ("settings", "hurt"),
    [
        ({"ranker": "df-proxy"}, {"why", "fact", "date"}),
        ({"disabled_signals": ["date"]}, {"date"}),
        ({"disabled_signals": ["context", "coverage", "turn", "window", "topic"]}, {"why"}),
        ({"disabled_signals": ["passages", "adjacency"]}, {"why"}),
        ({"activity": False}, {"error", "blame"}),
    ],
    ids=["df-proxy", "no dates", "no BM25", "no passages", "no actions"],
)
def test_a_worse_ranking_falls_below_the_floors(measure, settings, hurt):
    assert hurt <= below_floor(measure(**settings))

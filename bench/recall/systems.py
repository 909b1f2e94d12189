"""Puts one history's questions to Memo, as a host would, or to a peer."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bench.recall.data import Question, write_import
from bench.recall.metrics import Outcome
from bench.recall.sets import Trial
from memo_plugin import Memo, MemoError

#: Outcomes by the name of a system in one configuration.
Outcomes = dict[str, list[Outcome]]
#: The contents of a ``config.toml``.
Config = dict[str, bool | str | list[str]]

_RAM_DISK = "/dev/shm"


@contextmanager
def scratch() -> Iterator[Path]:
    """Recall does not depend on the disk, so there is no need to wait for one."""
    parent = _RAM_DISK if os.access(_RAM_DISK, os.W_OK) else None
    with TemporaryDirectory(prefix="memo-bench-", dir=parent) as folder:
        yield Path(folder)


def configure(home: Path, config: Config) -> None:
    # JSON's strings and lists are TOML too.
    lines = (f"{key} = {json.dumps(value)}\n" for key, value in config.items())
    (home / "config.toml").write_text("".join(lines), encoding="utf-8")


def with_meaning() -> Config:
    """The settings for meaning. The models' folder is named, since some sets move ``$HOME``."""
    from memo_plugin.rank.encoders import model_files

    try:
        models = model_files.folder(os.environ.get("REAL_MODELS"))
        model_files.cross_encoder(models)
    except MemoError as error:
        raise SystemExit(str(error)) from None
    return {"meaning": True, "models": str(models)}


def ask_memo(trial: Trial, configs: dict[str, Config]) -> Outcomes:
    outcomes = {}
    with scratch() as folder:
        home, file = folder / "home", folder / "history.jsonl"
        write_import(trial.history.sessions, file)
        with Memo(home) as memo:
            report = memo.import_sessions(file)
        if report["bad"]:
            raise ValueError(f"Memo refused part of {trial.history.name}: {report['errors'][0]}")
        for name, config in configs.items():
            configure(home, config)
            with Memo(home) as memo:
                if config.get("meaning"):
                    memo.import_sessions(file)  # adds no message, and makes the vectors
                outcomes[name] = [_outcome(memo, trial, each) for each in trial.history.questions]
    return outcomes


def _search(memo: Memo, question: Question) -> dict[str, Any]:
    return memo.call("memo_search", {"query": question.text}, now=question.now)


def _outcome(memo: Memo, trial: Trial, question: Question) -> Outcome:
    reply = _search(memo, question)
    hits = reply["sessions"]
    outcome = Outcome(trial.history.name, question, [hit["sessionId"] for hit in hits])
    if question.evidence:
        shown = {(hit["sessionId"], at["seq"]) for hit in hits for at in _turns(hit)}
        outcome.evidence = bool(shown & question.evidence)
    if trial.haystack:
        outcome.strong_own = _strong(reply)
    if trial.strangers:
        alarms = [_strong(_search(memo, stranger)) for stranger in trial.strangers]
        outcome.strong_other = sum(alarms) / len(alarms)
    return outcome


def _strong(reply: dict[str, Any]) -> bool:
    return reply["confidence"] == "strong"


def _turns(hit: dict[str, Any]) -> list[dict[str, Any]]:
    return [hit, *hit.get("events", ())]


def ask_peer(trial: Trial, name: str) -> Outcomes:
    """Both ways of making documents, since neither is the better one on every set."""
    from bench.peers import PEERS, UNITS

    history, outcomes = trial.history, {}
    for unit in UNITS:
        with scratch() as folder, PEERS[name](folder, unit, chinese=trial.chinese) as peer:
            peer.build(history.sessions)
            outcomes[f"{name} ({unit}s)"] = [
                Outcome(history.name, each, [found.session for found in peer.search(each.text)])
                for each in history.questions
            ]
    return outcomes

"""How many generated secrets are caught, and how often harmless text is changed."""

import argparse
import tempfile
from collections import Counter
from datetime import datetime
from pathlib import Path
from time import process_time

from bench.recall import data
from bench.redaction import texts
from bench.redaction.dummies import CONTEXTS, Dummy, dummies
from bench.redaction.passwords import FORMS, passwords
from memo_plugin import Memo
from memo_plugin.text.redact import redact

#: The share of messages that may be changed without holding a secret.
_TOLERATED = 1 / 1000
#: The share of random passwords that must be caught.
_WANTED = 0.99


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DATA_DIR", help="Holds longmemeval/, coding/")
    parser.add_argument(
        "--coding", type=Path, metavar="HISTORY", help="Another coding history, packed or not"
    )
    parser.add_argument("--passwords", type=int, default=1000, help="Random passwords per form")
    parser.add_argument("--seeds", type=int, default=3, help="Secrets per kind and context")
    parser.add_argument("--list", action="store_true", help="Show each change and missed password")


def missed(made: list[Dummy], folder: Path) -> list[Dummy]:
    """Import each dummy as a message, and read back what was stored."""
    sessions = [
        data.Session(f"dummy-{number}", datetime(2025, 1, 1), [("user", dummy.text)])
        for number, dummy in enumerate(made)
    ]
    data.write_import(sessions, folder / "dummies.jsonl")
    with Memo(folder / "home") as memo:
        memo.import_sessions(folder / "dummies.jsonl")
        replies = [memo.call("memo_read", {"sessionId": s.id, "scope": "all"}) for s in sessions]
    stored = (reply["messages"][0]["text"] for reply in replies)
    return [dummy for dummy, text in zip(made, stored, strict=True) if not dummy.caught_in(text)]


def _report_secrets(seeds: int) -> bool:
    made = [dummy for seed in range(seeds) for dummy in dummies(seed)]
    with tempfile.TemporaryDirectory() as folder:
        misses = missed(made, Path(folder))
    kinds = len({dummy.kind for dummy in made})
    print(f"Caught {len(made) - len(misses):,} of {len(made):,} secrets", end=" ")
    print(f"({kinds} kinds, {len(CONTEXTS)} contexts)")
    for dummy in misses:
        print(f"  missed {dummy.kind}: {dummy.text[:120]!r}")
    return not misses


def _report_passwords(each: int, listed: bool) -> bool:
    # The rules were developed on seed 1.
    made = list(passwords(2, each))
    misses = [dummy for dummy in made if not dummy.caught_in(redact(dummy.text))]
    share = 1 - len(misses) / len(made)
    print(f"Caught {len(made) - len(misses):,} of {len(made):,} random passwords", end=" ")
    print(f"({share:.2%}, {len(FORMS)} forms)")
    for kind, count in Counter(dummy.kind for dummy in misses).most_common():
        print(f"  {kind}: {1 - count / each:.1%}")
    for dummy in misses if listed else ():
        print(f"  missed {dummy.secret!r}, leaving {redact(dummy.text)!r}")
    return share >= _WANTED


def _report_alarms(name: str, messages: list[str], listed: bool) -> bool:
    """Every changed message counts, even one that does hold an example password."""
    started = process_time()
    alarms = [(text, after) for text in messages if (after := redact(text)) != text]
    seconds = process_time() - started
    megabytes = sum(len(text.encode()) for text in messages) / 1e6
    share = len(alarms) / len(messages)
    print(f"Changed {len(alarms)} of {len(messages):,} {name} messages", end=" ")
    print(f"({1000 * share:.2f} in 1,000)")
    print(f"Redacted {megabytes:.0f} MB at {megabytes / seconds:.0f} MB/s")
    for text, after in alarms if listed else ():
        at = next((at for at, (a, b) in enumerate(zip(text, after, strict=False)) if a != b), 0)
        print(f"  {text[max(0, at - 40) : at + 50]!r}")
    return share < _TOLERATED


def run(args: argparse.Namespace) -> int:
    files = sorted((args.data / "longmemeval").glob("*.json*"))
    if not files:
        raise SystemExit(f"There is no LongMemEval file in {args.data / 'longmemeval'}.")
    histories = (
        [args.coding] if args.coding else sorted(args.data.glob("*coding/**/history.tar.xz"))
    )
    coding = {history: texts.coding(history) for history in histories}
    if args.coding and not coding[args.coding]:
        raise SystemExit(f"There is no Claude Code session in {args.coding}.")
    passed = [
        _report_secrets(args.seeds),
        _report_passwords(args.passwords, args.list),
        _report_alarms("chat", texts.chat(files), args.list),
    ]
    for history, messages in coding.items():
        name = "coding" if args.coding else history.parent.name
        passed.append(_report_alarms(name, messages, args.list))
    if not coding:
        print(f"Coding messages were not measured: there are none in {args.data}.")
    return 0 if all(passed) else 1

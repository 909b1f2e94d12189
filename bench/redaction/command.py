"""How many generated secrets are caught, and how often harmless text is changed."""

import argparse
import tempfile
from datetime import datetime
from pathlib import Path
from time import process_time

from bench.recall import data
from bench.redaction.dummies import CONTEXTS, Dummy, dummies
from memo_plugin import Memo
from memo_plugin.text.redact import redact

#: The share of messages that may be changed without holding a secret.
_TOLERATED = 1 / 1000


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path, metavar="DATA_DIR", help="Holds longmemeval/")
    parser.add_argument("--seeds", type=int, default=3, help="Secrets per kind and context")
    parser.add_argument("--list", action="store_true", help="Show each false alarm")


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


def _report_alarms(files: list[Path], listed: bool) -> bool:
    """Every changed message counts, even one that does hold an example password."""
    history = data.pooled(history for file in files for history in data.longmemeval(file))
    texts = [text for session in history.sessions for _, text in session.messages]
    started = process_time()
    alarms = [(text, after) for text in texts if (after := redact(text)) != text]
    seconds, megabytes = process_time() - started, sum(len(text.encode()) for text in texts) / 1e6
    share = len(alarms) / len(texts)
    print(f"Changed {len(alarms)} of {len(texts):,} messages ({1000 * share:.2f} in 1,000)")
    print(f"Redacted {megabytes:.0f} MB at {megabytes / seconds:.0f} MB/s")
    for text, after in alarms if listed else ():
        at = next((at for at, (a, b) in enumerate(zip(text, after, strict=False)) if a != b), 0)
        print(f"  {text[max(0, at - 40) : at + 50]!r}")
    return share < _TOLERATED


def run(args: argparse.Namespace) -> int:
    files = sorted((args.data / "longmemeval").glob("*.json*"))
    if not files:
        raise SystemExit(f"There is no LongMemEval file in {args.data / 'longmemeval'}.")
    return 0 if all([_report_secrets(args.seeds), _report_alarms(files, args.list)]) else 1

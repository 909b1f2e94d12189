"""A session's actions, each beside the message that it belongs to."""

from bisect import bisect_right
from collections import defaultdict

from memo_plugin.model import Json
from memo_plugin.sessions.work import digest, fixes
from memo_plugin.sessions.work.timeline import Timeline
from memo_plugin.store.actions import Deed, Kind

_TELLING_CHARS = 500


def beside(timeline: Timeline, seqs: range) -> dict[int, Json]:
    """By seq: how a command's message ended, as ``run``, and the ``edits`` that followed any."""
    found: dict[int, Json] = defaultdict(dict)
    runs = _runs(timeline)
    seq_of = {deed.number: seq for seq, deed in runs.items()}
    for seq, deed in runs.items():
        if seq in seqs:
            found[seq]["run"] = _run(timeline, deed, seq_of)
    messages = timeline.messages
    for deed in timeline.of_kind(Kind.EDIT) if messages else ():
        before = bisect_right(messages, deed.time, key=lambda one: one.time) - 1
        if (seq := messages[max(0, before)].seq) in seqs:
            edits = found[seq].setdefault("edits", [])
            path = timeline.relative(deed.text) or deed.text
            if edits and edits[-1]["path"] == path:
                edits[-1]["times"] += 1
            else:
                edits.append({"path": path, "times": 1})
    return dict(found)


def _runs(timeline: Timeline) -> dict[int, Deed]:
    """Each command by the seq of its own message. Parallel commands share a time."""
    waiting: dict[int, list[Deed]] = defaultdict(list)
    for deed in timeline.of_kind(Kind.COMMAND):
        waiting[deed.time].append(deed)
    runs: dict[int, Deed] = {}
    for message in timeline.messages:
        if message.kind.role == "command":
            own = [deed for deed in waiting[message.time] if deed.text == message.text]
            if own:
                runs[message.seq] = own[0]
                waiting[message.time].remove(own[0])
    return runs


def _run(timeline: Timeline, deed: Deed, seq_of: dict[int, int]) -> Json:
    failed = bool(deed.exit or deed.masked)
    status = "failed" if failed else "passed" if deed.passed else "unknown"
    run: Json = {"status": status, "exit": deed.exit, "failure": deed.failure}
    run["telling"] = digest.error(deed, _TELLING_CHARS)["text"]
    if failed and (fix := fixes.find(timeline, deed)):
        run["fix"] = fixes.shown(timeline, fix)
        run["fix"]["seq"] = seq_of.get(fix.passed.number, run["fix"]["seq"])
    return run

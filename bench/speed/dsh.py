"""What Memo costs the real DeepSeek Harness, with many sessions and with one giant session."""

import argparse
import operator
import time
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import NamedTuple

import psutil

from bench.dsh_host import Dsh, until
from bench.speed.dsh_site import Site, marker, site
from memo_plugin import Memo
from memo_plugin.dsh.server import SETTLE_SECONDS

EVENTS = 120
#: Words in a turn. The giant's are few, so that the host can continue it without compacting.
WORDS, GIANT_WORDS = 120, 12


class Row(NamedTuple):
    measure: str
    result: str
    target: str = ""
    holds: bool | None = None


class Wait(NamedTuple):
    """Seconds to the first answer: from the launch, and from the prompt."""

    launch: float
    prompt: float


class Cost(NamedTuple):
    """What Memo's process spent. Bytes count every read: logs, the pipe and its own store."""

    events: float
    ms: float
    kilobytes: float


def declare(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--sessions", type=int, default=2000, help="sessions of 120 events")
    parser.add_argument("--events", type=int, default=120_000, help="events in the giant session")
    parser.add_argument("--rounds", type=int, default=15, help="runs behind each median")
    parser.add_argument("--only", choices=("many", "giant"), help="run one half")


def run(args: argparse.Namespace) -> int:
    print("| Measure | Result | Target | Holds |\n|---|---|---|---|")
    missed = False
    for row in _rows(args):
        verdict = {True: "yes", False: "**no**", None: ""}[row.holds]
        print(f"| {row.measure} | {row.result} | {row.target} | {verdict} |", flush=True)
        missed |= row.holds is False
    return int(missed)


def _rows(args: argparse.Namespace) -> Iterator[Row]:
    if args.only != "giant":
        with site() as place:
            sessions = [f"s{number}" for number in range(args.sessions)]
            for session in sessions:
                place.write(session, EVENTS, WORDS)
            home = place.new_home()
            listing = _listing(place, len(sessions))
            yield _first_sync(place, home, sessions, listing)
            yield from _restart(place, home, sessions, listing, args.rounds)
            yield _early_search(place, sessions)
            yield from _first_turns(place, home, args.rounds)
    if args.only != "many":
        with site() as place:
            yield from _giant(place, args.events, args.rounds)


def _require(condition: object, otherwise: str) -> None:
    if not condition:
        raise SystemExit(f"The measurement is void: {otherwise}.")


def _listing(place: Site, sessions: int) -> float:
    """Seconds for the host's own ``listSessions``, without Memo."""
    with place.host(None) as host:
        replies = [host.call("lister", "probe_list") for _ in range(3)]
    _require(replies[0]["sessions"] >= sessions, "the host did not list every session")
    return median(reply["ms"] for reply in replies) / 1000


def _first_sync(place: Site, home: Path, sessions: list[str], listing: float) -> Row:
    with Memo(home) as memo:
        began = time.monotonic()
        with place.host(home):
            place.await_word(memo, marker(sessions[0]), sessions[0])
            seconds = time.monotonic() - began
        lost = [name for name in sessions if not place.finds(memo, marker(name), name)]
    _require(not lost, f"{len(lost)} sessions cannot be found")
    return Row(
        f"Launch until {len(sessions):,} sessions are searchable, over `listSessions`",
        f"{seconds / listing:.1f}x ({seconds:.1f} s, {listing:.2f} s)",
        "at most 25x",
        seconds <= 25 * listing,
    )


def _restart(
    place: Site, home: Path, sessions: list[str], listing: float, rounds: int
) -> Iterator[Row]:
    with place.host(home) as host:
        for session in sessions[: 2 * rounds + 1]:
            reply = host.call("asker", "memo_search", query=marker(session))
            _require(reply["sessions"][0]["sessionId"] == session, "a search missed")
        _require("indexing" not in reply, "the restart's sync never ended")
    reread = len(place.events_read().keys() & set(sessions))
    yield Row("Sessions reread after a restart", str(reread), "0", not reread)
    ms = median(place.readings("call"))
    yield Row(
        "A whole search call that checks every unchanged log, over `listSessions`",
        f"{ms / 1000 / listing:.2f}x ({ms:.0f} ms)",
    )


def _early_search(place: Site, sessions: list[str]) -> Row:
    with place.host(place.new_home()) as host:
        reply = host.call(place.name("early"), "memo_search", query=marker(sessions[-1]))
    (ms,), progress = place.readings("call"), reply.get("indexing")
    state = f"{progress['indexed']} of {progress['total']} logs" if progress else "no `indexing`"
    return Row(
        "A search during the first sync",
        f"{state}, after {ms / 1000:.1f} s",
        "says `indexing`, or is whole",
        bool(progress) or place.events_read().keys() >= set(sessions),
    )


def _first_turn(place: Site, home: Path | None, *, syncing: bool = False) -> Wait:
    """With ``syncing``, the prompt is held back until the sync is under way."""
    session, launched = place.name("first"), time.monotonic()
    with place.host(home) as host:
        if syncing:
            until(place.events_read)
        prompted = time.monotonic()
        host.turn(session, "Hello.")
        answered = time.monotonic()
        offered = "memo_search" in host.model.tools[session]
        _require(offered == bool(home), "the wrong plugins ran")
    return Wait(answered - launched, answered - prompted)


def _first_turns(place: Site, indexed: Path, rounds: int) -> Iterator[Row]:
    arms = {
        "none": lambda: _first_turn(place, None),
        "first": lambda: _first_turn(place, place.new_home()),
        "later": lambda: _first_turn(place, indexed),
        "syncing": lambda: _first_turn(place, place.new_home(), syncing=True),
    }
    waits: dict[str, list[Wait]] = {arm: [] for arm in arms}
    order = deque(arms)
    for _ in range(rounds):
        for arm in order:
            waits[arm].append(arms[arm]())
        order.rotate()  # so that a drift in the machine's load favours no arm
    usual = {arm: Wait(*map(median, zip(*waits[arm], strict=True))) for arm in arms}
    base = usual["none"]
    yield _wait_row("from launch, everything to index", usual["first"].launch, base.launch)
    yield _wait_row("from launch, a later start", usual["later"].launch, base.launch)
    yield _wait_row("from a prompt sent in mid-sync", usual["syncing"].prompt, base.prompt)


def _wait_row(label: str, ours: float, base: float) -> Row:
    return Row(
        f"First answer, over no Memo: {label}",
        f"{ours / base - 1:+.0%} ({ours:.2f} s, {base:.2f} s)",
        "at most +15%",
        ours <= 1.15 * base,
    )


def _giant(place: Site, events: int, rounds: int) -> Iterator[Row]:
    place.write("giant", events, GIANT_WORDS)
    place.write("small", EVENTS, GIANT_WORDS)
    home = place.new_home()
    with Memo(home) as memo:
        began = time.monotonic()
        with place.host(home) as host:
            booted = time.time()
            place.await_word(memo, marker("giant"), "giant")
            seconds = time.monotonic() - began
            ours = place.readings("stall", booted)
            watched = time.time() - booted
            costs = _further_turns(place, host, memo, rounds)
    with place.host(None):
        booted = time.time()
        time.sleep(watched)
        base = place.readings("stall", booted)
    stall = max(ours, default=0)
    yield Row(
        f"Longest stall of the host while {events:,} events are read ({seconds:.1f} s)",
        f"{stall:.0f} ms (without Memo {max(base, default=0):.0f} ms)",
        "at most 250 ms",
        stall <= 250,
    )
    giant, small = (Cost(*map(median, zip(*costs[name], strict=True))) for name in costs)
    yield _turn_row("events read", giant.events, small.events)
    yield _turn_row("Memo's processor time, ms", giant.ms, small.ms)
    yield _turn_row("all that Memo reads, with its archive, KB", giant.kilobytes, small.kilobytes)


def _turn_row(label: str, giant: float, small: float) -> Row:
    return Row(
        f"One more turn there, over one in a small session: {label}",
        f"{giant / small:.1f}x ({giant:.0f}, {small:.0f})",
        "at most 2x",
        giant <= 2 * small,
    )


def _further_turns(place: Site, host: Dsh, memo: Memo, rounds: int) -> dict[str, list[Cost]]:
    (child,) = host.children()
    costs: dict[str, list[Cost]] = {"giant": [], "small": []}
    for session in costs:
        host.resume(session)
    for _ in range(rounds):
        for session, found in costs.items():
            word, before = place.name("fresh"), _spent(place, child)
            host.turn(session, word, place.prose(GIANT_WORDS))
            place.await_word(memo, word, session, poll=0.05)
            time.sleep(SETTLE_SECONDS + 0.5)  # Memo looks once more, when the turn is saved
            found.append(Cost(*map(operator.sub, _spent(place, child), before)))
    return costs


def _spent(place: Site, process: psutil.Process) -> Cost:
    """Time is from Linux's scheduler, because ``cpu_times`` moves in steps as long as a turn."""
    threads = Path(f"/proc/{process.pid}/task").glob("*/schedstat")
    nanoseconds = sum(int(path.read_text().split()[0]) for path in threads)
    kilobytes = process.io_counters().read_chars / 1000
    return Cost(place.events_read().total(), nanoseconds / 1e6, kilobytes)

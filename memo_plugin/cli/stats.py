"""Show what Memo holds, the newest sessions and the state of the index."""

from argparse import ArgumentParser, Namespace

from memo_plugin.cli.shared import calls
from memo_plugin.cli.shared.terminal import line, paint
from memo_plugin.model import Json
from memo_plugin.text.plural import count


def declare(parser: ArgumentParser) -> None:
    """There are no options but the common ones."""


def run(args: Namespace) -> int:
    return calls.show(args, calls.call(args, "memo_stats", {}), _view)


def _view(reply: Json) -> None:
    hosts = ", ".join(f"{name} {sessions:,}" for name, sessions in reply["hosts"].items())
    rows = {
        "Sessions": f"{reply['sessions']:,}" + (f" ({hosts})" if hosts else ""),
        "Messages": f"{reply['messages']:,}",
        "Notes": f"{reply['notes']:,}",
        **({"Documents": f"{reply['documents']:,}"} if "documents" in reply else {}),
        "Index": _index(reply["index"]),
        "Home": reply["home"],
    }
    for name, value in rows.items():
        print(paint(f"{name:<9}", "bold"), line(value))
    _served(reply["served"])
    if reply["recent"]:
        print(f"\n{paint('Recent in this project', 'bold')}")
    for session in reply["recent"]:
        title = line(session.get("title") or "Untitled")
        print(
            "",
            session.get("date") or "undated",
            title,
            paint(line(session["id"]), "name"),
            sep="  ",
        )
    if not reply["sessions"]:
        print("\nNo sessions yet. Run `memo setup` or `memo import FILE`.")


def _served(served: Json) -> None:
    if not served:
        return
    width = max(map(len, served))
    print("\n" + paint(f"{'Served':<{width + 2}}  {'Calls':>9}  {'Characters':>13}", "bold"))
    for name, counts in served.items():
        print(f"  {line(name):<{width}}  {counts['calls']:>9,}  {counts['chars']:>13,}")


def _index(index: Json) -> str:
    size = index["bytes"]
    amount = f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{size / 1e3:.0f} kB"
    state = f"{index['pending']:,} pending" if index["pending"] else "up to date"
    return f"{amount} in {count(index['segments'], 'segment')}, {state}"

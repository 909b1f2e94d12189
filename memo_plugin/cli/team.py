"""``memo team``."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from datetime import datetime

from memo_plugin.app import Engine, explained
from memo_plugin.cli import calls, terminal
from memo_plugin.cli.terminal import line, say
from memo_plugin.errors import MemoError
from memo_plugin.model import Json
from memo_plugin.team import admin, membership, sharing
from memo_plugin.team.database import Refused, Unreachable
from memo_plugin.text.plural import count

#: Each action, and the words that follow it.
_WORDS = {
    "init": ("URL",),
    "invite": ("URL", "TEAM", "MEMBER"),
    "remove": ("URL", "TEAM", "MEMBER"),
    "join": ("MEMBER_URL",),
    **dict.fromkeys(("share", "sync", "status", "unshare", "leave"), ()),
}
_LISTED = 20


def declare_team(parser: ArgumentParser) -> None:
    add = parser.add_argument
    # Not `choices`, whose error would quote a URL that was typed in the wrong place.
    add("action", nargs="?", default="status", metavar="ACTION", help=", ".join(_WORDS))
    usage = "the URL (- reads it from standard input), and for invite and remove TEAM MEMBER"
    add("words", nargs="*", metavar="WORD", help=usage)
    add("--name", metavar="TEAM", help="with init: the team's name")
    add("--sessions", action="store_true", help="with share: the sessions too, not only the notes")
    add("--force", action="store_true", help="with leave: even if the server cannot be told")


def run_team(args: Namespace) -> int:
    """Share a project's memory with a team, through PostgreSQL. It needs the extra `team`."""
    if args.action not in _WORDS:
        args.misuse(f"ACTION is one of {', '.join(_WORDS)}")
    if len(args.words) != len(_WORDS[args.action]):
        args.misuse(f"{args.action} takes {' '.join(_WORDS[args.action]) or 'no further word'}")
    if args.words[:1] == ["-"]:
        args.words[0] = sys.stdin.readline().strip()
    if args.action in _AS_OWNER:
        return _AS_OWNER[args.action](args, *args.words)
    with calls.engine_for(args) as engine, explained():
        return _AS_MEMBER[args.action](args, engine)


def _done(args: Namespace, reply: Json, text: str) -> int:
    return calls.show(args, {"ok": True} | reply, lambda _: print(text))


def _init(args: Namespace, url: str) -> int:
    if not args.name:
        args.misuse("init needs --name TEAM")
    admin.init(url, args.name)
    text = (
        f"The team {line(args.name)} is ready. Next: memo team invite URL {line(args.name)} MEMBER"
    )
    return _done(args, {"team": args.name}, text)


def _invite(args: Namespace, url: str, team: str, member: str) -> int:
    own = admin.invite(url, team, member, terminal.warn)
    if not args.json:
        print(f"Give this to {line(member)} alone, for `memo team join`:", file=sys.stderr)
    return _done(args, {"team": team, "member": member, "url": own}, own)


def _remove(args: Namespace, url: str, team: str, member: str) -> int:
    terminal.warn(admin.remove(url, team, member))
    text = f"Removed {line(member)}, and withdrew what they shared. Their home keeps what it had."
    return _done(args, {"team": team, "member": member}, text)


def _join(args: Namespace, engine: Engine) -> int:
    joined = sharing.join(engine.context(calls.person()), args.words[0])
    text = f"Joined {line(joined.team)} as {line(joined.member)}."
    text += "" if joined.projects else " Nothing is shared yet: run `memo team share` in a project."
    return _done(args, {"team": joined.team, "member": joined.member}, text)


def _share(args: Namespace, engine: Engine) -> int:
    share = sharing.proposed(engine.context(calls.person()), sessions=args.sessions)
    terminal.warn(calls.sync_if_able(engine))
    leaving = sharing.preview(engine.context(calls.person()), share)
    joined = membership.required(engine.home)
    size = " and ".join(count(len(rows), kind) for kind, rows in leaving.items())
    say(args, f"This sends {size} of {line(share.path)} to the team {line(joined.team)}.")
    for kind, rows in leaving.items():
        for row in rows[:_LISTED]:
            say(args, f"  {kind} {line(row)[:120]}")
        if len(rows) > _LISTED:
            say(args, f"  and {count(len(rows) - _LISTED, f'more {kind}')}")
    later = "notes and sessions" if share.sessions else "notes"
    say(
        args, f"Later {later} follow by themselves. What a colleague has read cannot be taken back."
    )
    before = joined.projects.get(share.identity)
    if before and before.share.sessions and not share.sessions:
        say(args, "Without --sessions, the sessions that were sent are withdrawn.")
    if not (args.yes or terminal.agreed(args, "Share?", "nothing was shared")):
        calls.show(args, {"ok": False}, lambda _: print("Nothing was shared."))
        return 1
    sharing.share(engine.context(calls.person()), share)
    reply = {f"{kind}s": len(rows) for kind, rows in leaving.items()} | _sync_if_able(engine)
    return _done(args, reply, f"{line(share.path)} is shared.")


def _sync_if_able(engine: Engine) -> Json:
    try:
        return engine.sync_team()
    except Unreachable as error:
        return {"warnings": [f"The server will be told by a later sync. {error}"]}


def _sync(args: Namespace, engine: Engine) -> int:
    membership.required(engine.home)
    terminal.warn(calls.sync_if_able(engine))
    reply = engine.sync_team()
    text = f"Sent {count(reply['sent'], 'change')}, and received {reply['received']:,}."
    return _done(args, reply, text)


def _unshare(args: Namespace, engine: Engine) -> int:
    share = sharing.unshare(engine.context(calls.person()))
    return _done(args, _sync_if_able(engine), f"{line(share.path)} is no longer shared.")


def _leave(args: Namespace, engine: Engine) -> int:
    team, reply = membership.required(engine.home).team, {}
    sharing.leave(engine.context(calls.person()))
    try:
        reply = engine.sync_team() if args.force else _sync_if_able(engine)
    except MemoError as error:
        if not (args.force or isinstance(error, Refused)):
            raise
        sharing.abandon(engine.context(calls.person()))
        kept = "It keeps what this home sent, until its owner runs `memo team remove`."
        reply = {"warnings": [f"The server was not told. {kept}"]}
    return _done(args, reply, f"This home has left {line(team)}.")


def _status(args: Namespace, engine: Engine) -> int:
    return calls.show(args, sharing.status(engine.context(calls.person())), _status_view)


def _status_view(reply: Json) -> None:
    if reply["team"] is None:
        print("This home is in no team.")
        return
    print(f"{line(reply['member'])} of {line(reply['team'])}{', leaving' * reply['leaving']}")
    for project in reply["projects"]:
        shared = "notes and sessions" if project["sessions"] else "notes"
        print(f"  {line(project['path'])}: {'withdrawing' if project['withdrawing'] else shared}")
    if not reply["projects"]:
        print("  No project is shared.")
    if reply["synced"]:
        print(f"Last synced {datetime.fromtimestamp(reply['synced'] // 1000):%Y-%m-%d %H:%M}.")
    terminal.warn(filter(None, [reply["problem"]]))


_AS_OWNER: dict[str, Callable[..., int]] = {"init": _init, "invite": _invite, "remove": _remove}
_AS_MEMBER = {
    "join": _join,
    "share": _share,
    "sync": _sync,
    "status": _status,
    "unshare": _unshare,
    "leave": _leave,
}

"""What a member decides: to join and leave a team, and to share a project or stop."""

import os

from memo_plugin import files
from memo_plugin.context import Context
from memo_plugin.errors import Invalid, NotFound, Refused
from memo_plugin.model import Json
from memo_plugin.store import repositories
from memo_plugin.team import database, membership
from memo_plugin.team.membership import Membership, Shared
from memo_plugin.team.records import Kind, Share
from memo_plugin.team.sync import replicas


def join(context: Context, url: str) -> Membership:
    """Joining the same team again as the same member keeps what is shared."""
    with membership.locked(context.home):
        old = membership.read(context.home)
        home = old.home if old else os.urandom(8).hex()
        with database.connect(url, home) as connection:
            team, member, epoch = connection.team, connection.member, connection.epoch
        if old and (old.team, old.member) != (team, member):
            raise Invalid(
                f"This home is {old.member} of the team {old.team}.",
                culprit=old.member,
                hint="Run `memo team leave` first, or use another MEMO_HOME.",
            )
        joined = old or Membership(url=url, team=team, member=member, home=home, epoch=epoch)
        # A member who was removed and invited again has nothing on the server.
        for shared in joined.projects.values():
            for replica in replicas(context).values():
                replica.forget_sent(shared.share)
        joined.url, joined.problem, joined.leaving = url, None, False
        membership.save(context.home, joined)
        return joined


def proposed(context: Context, *, sessions: bool) -> Share:
    if membership.required(context.home).leaving:
        raise Refused("This home has left its team.", hint="Run `memo team join` to return.")
    path = context.project.path
    if context.excluded:
        raise Refused(
            f"{path} is excluded in {context.home.config}, so it cannot be shared.", culprit=path
        )
    if not repositories.has_origin(path):
        raise Invalid(
            f"{path} has no git remote named origin, by which colleagues' homes would know it.",
            culprit=path,
            hint="Run this in a clone, or add the remote.",
        )
    return Share(identity=context.project.identity, path=path, sessions=sessions)


def preview(context: Context, share: Share) -> dict[Kind, list[str]]:
    return {kind: replica.preview(share) for kind, replica in replicas(context).items()}


def share(context: Context, chosen: Share) -> None:
    with membership.locked(context.home):
        joined = membership.required(context.home)
        shared = joined.projects.setdefault(chosen.identity, Shared(chosen))
        if shared.share.sessions and not chosen.sessions and "session" not in shared.withdrawing:
            shared.withdrawing.append("session")
        shared.share, shared.ended = chosen, False
        membership.save(context.home, joined)


def unshare(context: Context) -> Share:
    """Colleagues' items go at once, and this home's are withdrawn by the next sync."""
    with membership.locked(context.home):
        joined, project = membership.required(context.home), context.project
        by_path = (one for one in joined.projects.values() if one.share.path == project.path)
        shared = joined.projects.get(project.identity) or next(by_path, None)
        if shared is None:
            raise NotFound(
                f"{project.path} is not shared.",
                culprit=project.path,
                hint="`memo team status` lists what is.",
            )
        _end(context, joined, [shared])
        return shared.share


def leave(context: Context) -> None:
    with membership.locked(context.home):
        joined = membership.required(context.home)
        joined.leaving = True
        _end(context, joined, list(joined.projects.values()))


def abandon(context: Context) -> None:
    """Finish leaving without the server, which then keeps what it has."""
    with membership.locked(context.home):
        for shared in membership.required(context.home).projects.values():
            for replica in replicas(context).values():
                replica.forget_sent(shared.share)
        files.erase(context.home.membership)


def _end(context: Context, joined: Membership, ending: list[Shared]) -> None:
    kinds = replicas(context)
    for shared in ending:
        shared.ended, shared.cursor, shared.withdrawing = True, 0, list(kinds)
    membership.save(context.home, joined)
    for replica in kinds.values():
        for shared in ending:
            replica.drop_received(shared.share)
        replica.settle()


def status(context: Context) -> Json:
    """It asks no server, and holds no URL."""
    joined = membership.read(context.home)
    if joined is None:
        return {"team": None, "projects": []}
    projects = [
        {"path": one.share.path, "sessions": one.share.sessions, "withdrawing": one.ended}
        for one in joined.projects.values()
    ]
    reply: Json = {"team": joined.team, "member": joined.member, "projects": projects}
    return reply | {"leaving": joined.leaving, "synced": joined.synced, "problem": joined.problem}

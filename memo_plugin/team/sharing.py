"""What a member decides: to join and leave a team, and to share a project or stop."""

import os

from msgspec.structs import replace

from memo_plugin.context import Context
from memo_plugin.errors import Invalid, NotFound, Refused
from memo_plugin.model import Json
from memo_plugin.store import repositories
from memo_plugin.store.repositories import Project
from memo_plugin.store.withheld import fingerprint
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
        # The server may have all that was sent, or nothing if the member was removed meanwhile.
        for shared in joined.projects.values():
            shared.withdrawing = list(replicas(context))
        joined.url, joined.problem, joined.leaving = url, None, False
        membership.save(context.home, joined)
        return joined


def proposed(context: Context, *, sessions: bool) -> Share:
    joined = membership.required(context.home)
    if joined.leaving:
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
    project = context.project
    if shared := _shared(joined, project):
        return replace(shared.share, path=path, sessions=sessions)
    # If it was shared before, what this home hid or erased of colleagues' goes by the ids of then.
    former = repositories.read(context.home).former.get(fingerprint(path))
    if former and former in project.names[1:] and former not in joined.projects:
        return Share(identity=former, path=path, sessions=sessions, moved_to=project.identity)
    return Share(identity=project.identity, path=path, sessions=sessions)


def _shared(joined: Membership, project: Project) -> Shared | None:
    names = project.names
    found = (one for name in names for one in joined.projects.values() if one.share.address == name)
    return next(found, None)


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
        shared = _shared(joined, project) or next(by_path, None)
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
        membership.delete(context.home)


def _end(context: Context, joined: Membership, ending: list[Shared]) -> None:
    kinds = replicas(context)
    for shared in ending:
        shared.ended = True
        shared.restart()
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

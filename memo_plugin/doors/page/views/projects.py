"""The projects with their folders, and the relinks that Memo proposes."""

from memo_plugin.doors.page.backend import Actions, Backend, Body
from memo_plugin.errors import MemoError
from memo_plugin.model import Json
from memo_plugin.upkeep import project_report, relinks


class Relink(Body):
    old: str
    new: str


def projects(backend: Backend, body: Body) -> Json:
    return project_report.listed(backend.context())


def relink(backend: Backend, body: Relink) -> Json:
    """Only what is still proposed, since the page may have stood open while folders changed."""
    context = backend.context()
    proposed = {(one["old"], one["new"]) for one in project_report.listed(context)["relinks"]}
    if (body.old, body.new) not in proposed:
        raise MemoError(f"Memo no longer proposes this move of {body.old:.200}. Reload the page.")
    return relinks.relink(context, body.old, body.new)


ACTIONS: Actions = {"projects": (Body, projects), "relink": (Relink, relink)}

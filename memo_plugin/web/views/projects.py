"""The projects with their folders, and the relinks that Memo proposes."""

from memo_plugin.errors import NotFound
from memo_plugin.projects import relinks, report
from memo_plugin.web.backend import Actions, Backend, Body


class Relink(Body):
    old: str
    new: str


def projects(backend: Backend, body: Body) -> report.Report:
    context = backend.context()
    return report.listed(context.sessions, context.notebook)


def relink(backend: Backend, body: Relink) -> relinks.Moved:
    """Only what is still proposed, since the page may have stood open while folders changed."""
    proposed = {(one.old, one.new) for one in projects(backend, body).relinks}
    if (body.old, body.new) not in proposed:
        raise NotFound(
            f"Memo no longer proposes this move of {body.old:.200}.",
            culprit=body.old,
            hint="Reload the page.",
        )
    return relinks.relink(backend.context().note_writer, body.old, body.new)


ACTIONS: Actions = {"projects": (Body, projects), "relink": (Relink, relink)}

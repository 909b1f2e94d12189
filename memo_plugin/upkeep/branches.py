"""The branches that a search can be narrowed to."""

from memo_plugin.recall.context import Context


def worked_on(context: Context, scope: str) -> list[str]:
    """The branches of the sessions in a scope, with those of the newest session first."""
    with context.history.archive.reading() as reader:
        sessions = reader.numbered(context.scope(scope).sessions(reader)).values()
    newest = sorted(sessions, key=lambda session: session.created or 0, reverse=True)
    places = dict.fromkeys(
        (place.branch, place.folder, place.project) for one in newest for place in one.places
    )
    names = (name for name, *folders in places if name and not context.excludes(*folders))
    return list(dict.fromkeys(names))

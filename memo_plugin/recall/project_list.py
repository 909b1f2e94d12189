"""The projects that a home knows."""

from memo_plugin.recall.context import Context
from memo_plugin.store.records import VISIBLE, project_set


def session_counts(context: Context) -> dict[str, int]:
    """The projects that have sessions or notes, each with its number of sessions."""
    found = {note.project: 0 for note in context.notebook.read().all if not note.erased}
    with context.history.archive.reading() as reader:
        visible = reader.members(VISIBLE)
        for project in reader.projects():
            if sessions := len(reader.members(project_set(project)) & visible):
                found[project] = sessions
    return {path: count for path, count in found.items() if path and not context.excludes(path)}

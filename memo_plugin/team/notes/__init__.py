"""Notes as a team shares them."""

from memo_plugin.team.notes.replica import NoteReplica

__all__ = ["NoteReplica"]

"""Sessions as they are sent to a team and taken from it."""

from memo_plugin.team.sessions.replica import SessionReplica

__all__ = ["SessionReplica"]

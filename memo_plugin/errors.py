"""Errors whose messages are written for the user."""


class MemoError(Exception):
    """Something went wrong. The message names the culprit and says what to do."""


class Busy(MemoError):
    """Another process held a lock for too long. Nothing is damaged."""


class Damaged(MemoError):
    """Stored bytes are not what was written."""


class Cancelled(MemoError):
    """The caller gave up."""


class PluginFault(MemoError):
    """A plugin broke its contract. Only its own part of the work is lost."""

"""A pause is a span of time. Whatever is said within it is refused whenever a log is read."""

from memo_plugin.recall.context import Context
from memo_plugin.store import withheld


def pause(context: Context) -> bool:
    """False if Memo was paused already."""
    with withheld.changing(context.home) as record:
        if record.paused:
            return False
        record.pauses.append((context.now, withheld.FOREVER))
        return True


def resume(context: Context) -> bool:
    """False if Memo was not paused."""
    with withheld.changing(context.home) as record:
        if not record.paused:
            return False
        record.pauses[-1] = (record.pauses[-1][0], context.now)
        return True

"""A pause is a span of time. Whatever is said within it is refused whenever a log is read."""

from memo_plugin.store import withheld
from memo_plugin.viewpoint import Viewpoint


def pause(view: Viewpoint) -> bool:
    """False if Memo was paused already."""
    with withheld.changing(view.home) as record:
        if record.paused:
            return False
        record.pauses.append((view.now, withheld.FOREVER))
        return True


def resume(view: Viewpoint) -> bool:
    """False if Memo was not paused."""
    with withheld.changing(view.home) as record:
        if not record.paused:
            return False
        record.pauses[-1] = (record.pauses[-1][0], view.now)
        return True

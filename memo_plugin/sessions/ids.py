"""How a person names a session: by the start of a generated id, and a message as ``ID:SEQ``."""

from memo_plugin.store.archive import Reader
from memo_plugin.text.patterns import lazy

#: A longer id was generated. A shorter one may be a name, and is never cut.
_GENERATED_CHARS = 20
_SHORT_CHARS = 8
#: As in ``agent-`` or ``ses_``. It tells no two ids apart.
_LABEL = lazy(r"(?![a-f]+-)[a-z]+[-_]|")
_MESSAGE = lazy(r"(.+):(-?\d{1,9})")
_MOST_RIVALS = 200


def short(reader: Reader, session_id: str) -> str:
    """The start that no other session has, also among the hidden ones."""
    if not _is_generated(session_id):
        return session_id
    least = _least(session_id)
    rivals = [one.id for one in reader.beginning_with(session_id[:least], _MOST_RIVALS)]
    if len(rivals) == _MOST_RIVALS:
        return session_id
    # One that begins with all of this id is a subagent's, and yields to it.
    rivals = [one for one in rivals if not one.startswith(session_id)]
    while least < len(session_id) and any(one.startswith(session_id[:least]) for one in rivals):
        least += 1
    return session_id[:least]


def whole(reader: Reader, given: str) -> str:
    """The id that a short one stands for, or else what was given.

    It is stricter than a search's way of finding a session, since the result may be erased.
    """
    if len(given) < _least(given):
        return given
    found = sorted(one.id for one in reader.beginning_with(given, _MOST_RIVALS))
    is_one = 0 < len(found) < _MOST_RIVALS and all(one.startswith(found[0]) for one in found)
    return found[0] if is_one and _is_generated(found[0]) else given


def with_seq(reader: Reader, given: str) -> tuple[str, int | None]:
    """Split ``ID:SEQ``, unless a session is called just that."""
    split = _MESSAGE.fullmatch(given)
    return (split[1], int(split[2])) if split and not reader.named(given) else (given, None)


def _is_generated(session_id: str) -> bool:
    return len(session_id) > _GENERATED_CHARS and any(map(str.isdigit, session_id))


def _least(session_id: str) -> int:
    label = _LABEL.match(session_id)
    return _SHORT_CHARS + (label.end() if label else 0)

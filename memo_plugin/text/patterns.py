"""Regular expressions that are compiled when first used.

Compiling all that a hook imports took a fifth of its time, and it uses few of them.
"""

import re
from typing import AnyStr, cast


class _Lazy:
    def __init__(self, pattern: str | bytes, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> object:
        # Python asks this only for what the object lacks, so later uses cost nothing more.
        found = self.__dict__[name] = getattr(re.compile(self.pattern, self._flags), name)
        return found


def lazy(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """For a module's constants. Use its methods: the functions of ``re`` do not take it."""
    return cast(re.Pattern[AnyStr], _Lazy(pattern, flags))

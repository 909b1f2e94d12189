"""What ``memo_impact`` takes."""

from typing import Annotated

from msgspec import Struct

from memo_plugin.formats.arguments import described, within

LIMIT = 20


class Impact(Struct, rename="camel", kw_only=True):
    """The arguments of the tool."""

    symbol: Annotated[str | None, described("Bare or qualified, such as Cart.total")] = None
    path: Annotated[str | None, described("Narrows to a file or folder; alone, its importers")] = (
        None
    )
    diff: Annotated[str | None, described("Or a git revision or A..B: all changed symbols")] = None
    line: Annotated[int | None, described("With path: why this line is there")] = None
    commit: Annotated[str | None, described("Or why this commit was made")] = None
    depth: Annotated[int, within(1, 5, "Levels of callers")] = 1
    limit: Annotated[int, within(1, 200, "Most places in each list")] = LIMIT
    offset: Annotated[int, within(0, 1_000_000, "Places to skip in each list")] = 0

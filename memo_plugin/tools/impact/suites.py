"""The tests of a reply, summed up by the units in which one would run them."""

from memo_plugin.code.resolve.reach import Found
from memo_plugin.model import Json

#: More files than this are summed up by folder.
_MOST_FILES = 12


def counts(tests: list[Found]) -> Json:
    possible = sum(test.use.reason is not None for test in tests)
    return {"sure": len(tests) - possible, "possible": possible}


def groups(tests: list[Found]) -> list[Json]:
    """In the order of their nearest tests. Go's tests are run by package."""
    paths = {test.use.path for test in tests}
    folders = {path.rpartition("/")[0] for path in paths}
    by_folder = len(paths) > _MOST_FILES and len(folders) > 1
    grouped: dict[str, list[Found]] = {}
    for test in tests:
        path = test.use.path
        if by_folder or path.endswith(".go"):
            path = f"{path.rpartition('/')[0] or '.'}/"
        grouped.setdefault(path, []).append(test)
    return [
        {"path": path, **counts(found), "depth": found[0].depth} for path, found in grouped.items()
    ]

"""Which files hold tests, by their paths."""

from memo_plugin.text.patterns import lazy

_TEST_FILE = lazy(
    r"(?:^|/)(?:[Tt]ests?|__tests__|specs?|e2e|[^/]*[a-z0-9.]Tests?)/"
    r"|(?:^|/)(?:test_[^/]*|conftest|tests?)\.\w+$"
    r"|(?:[._-](?:tests?|spec|unittest)|[a-z0-9](?:Tests?|IT|Spec))\.\w+$"
)


def is_test_file(path: str) -> bool:
    return _TEST_FILE.search(path) is not None

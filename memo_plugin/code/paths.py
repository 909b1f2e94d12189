"""Which files hold tests, by their paths."""

import re

_TEST_FILE = re.compile(
    r"(?:^|/)(?:[Tt]ests?|__tests__|specs?|e2e|[^/]*[a-z0-9.]Tests?)/"
    r"|(?:^|/)(?:test_[^/]*|conftest|tests?)\.\w+$"
    r"|(?:[._-](?:tests?|spec|unittest)|[a-z0-9](?:Tests?|IT|Spec))\.\w+$"
)


def is_test_file(path: str) -> bool:
    return _TEST_FILE.search(path) is not None

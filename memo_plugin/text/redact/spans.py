"""What every rule shares: its result, the mark, and its way of compiling patterns."""

import re
from functools import cache

MARK = "[redacted]"

#: Where a secret starts and ends in the text.
Span = tuple[int, int]

#: Patterns are compiled on first use, since most processes never meet a secret.
compiled = cache(re.compile)

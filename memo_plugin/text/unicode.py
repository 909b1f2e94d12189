"""Unicode normalisation whose time is in proportion to the text."""

import re
import unicodedata
from functools import cache
from typing import Literal

#: No language piles more marks on a letter. Unicode's stream-safe format has the same limit.
MAX_MARKS = 30


def normalized(form: Literal["NFC", "NFKC", "NFKD"], text: str) -> str:
    """Python sorts a run of combining marks in quadratic time, so an absurd run is cut first."""
    if len(text) > MAX_MARKS:
        text = _long_run().sub(lambda run: run[0][:MAX_MARKS], text)
    return unicodedata.normalize(form, text)


@cache
def _long_run() -> re.Pattern[str]:
    # ``re`` has no class for marks. This one takes in symbols too, which are part of no term.
    # The two half-width voicing signs count as letters until they are normalised.
    return re.compile(rf"(?:[^\w\s\x00-\x7f]|[\uff9e\uff9f]){{{MAX_MARKS + 1},}}+")

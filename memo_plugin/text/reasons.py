"""How a question asks for a reason, and how an answer gives one."""

import re

_ASKING = re.compile(
    r"\b(?:why|how come|reasons?|reasoning|rationale|motivat\w+|decided?|decisions?|cho(?:o)?se"
    r"|reject\w*|instead of|rather than|the point of|purpose)\b|为什么|为何|原因|理由|决定",
    re.IGNORECASE,
)
_GIVING = re.compile(
    r"\b(?:because|since|so that|so (?:we|it|they|you|the)|due to|otherwise|therefore|that way"
    r"|to (?:avoid|prevent|ensure|keep|allow)|avoids|prevents|ensures|the (?:reason|point|idea)"
    r"|root cause|(?:problem|issue|bug)(?: is| was|\W*:)|caus(?:es|ed|ing)|which means|this means"
    r"|trade-?offs?|downside|rationale|instead of|rather than|decided)(?!\w)"
    r"|因为|由于|所以|为了|否则|原因|避免",
    re.IGNORECASE,
)


def is_asked(question: str) -> bool:
    """Whether a question is about a reason, a decision or a rejected idea."""
    return _ASKING.search(question) is not None


def cues(text: str) -> list[tuple[int, int]]:
    """The spans of the words with which people introduce a reason."""
    return [found.span() for found in _GIVING.finditer(text)]

"""How a question asks for a reason or for where the work stopped, and how a reason is given."""

import re

_ASKING_WHY = re.compile(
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


def asks_why(question: str) -> bool:
    """Whether a question is about a reason, a decision or a rejected idea."""
    return _ASKING_WHY.search(question) is not None


def reason_cues(text: str) -> list[tuple[int, int]]:
    """The spans of the words with which people introduce a reason."""
    return [found.span() for found in _GIVING.finditer(text)]


_WHO = r"(?:we|I|you|they)"
_ASKING_WHERE = re.compile(
    rf"""\b(?:
        (?:(?:let's|pick\ up|carry\ on|continue|resume|from|remind\ me)\ )*
        where\ (?:(?:did|had|have)\ )?{_WHO}\ (?:
            (?:leave|left)\ (?:off|it|things) | (?:get|got)\ to | stop(?:ped)?
        )
        | where\ (?:were\ we|was\ I)
    )
    # "Where did we stop the server?" asks something else.
    (?:,?\ last\ time)?
    (?: \ (?:on|with|in)\b (?:\ the\ work\ on\b)? | (?=\ (?:yesterday|today|last|this)\b) | \W*$ )
    | (?:我们|我|你)?(?:上次)?(?:做|干|进行|进展)到哪[儿里]?了?""",
    re.IGNORECASE | re.VERBOSE,
)
#: What people put after the topic, as in "the cart work".
_TRAILING = re.compile(r"(?:\s+(?:work|stuff|task|last time))*[\s?？.。]*$", re.IGNORECASE)
_LONGEST = 300


def resumed_topic(question: str) -> str | None:
    """What "where did we leave off with the cart?" asks about, which may be nothing at all.

    It is None for any other question, and for pasted or quoted text.
    """
    if len(question) > _LONGEST or re.search('["“「\n]', question.strip()):
        return None
    rest, found = _ASKING_WHERE.subn(" ", " ".join(question.split()), count=1)
    return _TRAILING.sub("", rest).strip(" ,，") if found else None

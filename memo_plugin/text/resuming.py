"""How a question asks where the work stopped."""

import re

_WHO = r"(?:we|I|you|they)"
_ASKING = re.compile(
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


def topic(question: str) -> str | None:
    """What "where did we leave off with the cart?" asks about, which may be nothing at all.

    It is None for any other question, and for pasted or quoted text.
    """
    if len(question) > _LONGEST or re.search('["“「\n]', question.strip()):
        return None
    rest, found = _ASKING.subn(" ", " ".join(question.split()), count=1)
    return _TRAILING.sub("", rest).strip(" ,，") if found else None

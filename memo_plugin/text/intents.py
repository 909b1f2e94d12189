"""What words do: ask why or where the work stopped, give a reason, object or agree."""

import re

from memo_plugin.text import wordlists
from memo_plugin.text.patterns import lazy


class _Cues:
    """Words that every passage read is searched for.

    A pattern that opens with the character before a word is twice as fast as one that opens with a
    boundary, so they are looked for in the text with a space before it.
    """

    def __init__(self, english: str, chinese: str) -> None:
        self._english, self._chinese = lazy(rf"\W{english}"), lazy(chinese)

    def count(self, text: str) -> int:
        found = len(self._english.findall(f" {text.lower()}"))
        return found if text.isascii() else found + len(self._chinese.findall(text))

    def first(self, text: str) -> tuple[int, int] | None:
        english = self._english.search(f" {text.lower()}")
        spans = [(english.start(), english.end() - 1)] if english else []
        if not text.isascii() and (chinese := self._chinese.search(text)):
            spans.append(chinese.span())
        return min(spans, default=None)


_ASKING_WHY = lazy(
    r"\b(?:why|how come|reasons?|reasoning|rationale|motivat\w+|decided?|decisions?|cho(?:o)?se"
    r"|reject\w*|instead of|rather than|the point of|purpose)\b|为什么|为何|原因|理由|决定",
    re.IGNORECASE,
)
_GIVING = _Cues(
    r"(?:because|since|so that|so (?:we|it|they|you|the)|due to|otherwise|therefore|that way"
    r"|to (?:avoid|prevent|ensure|keep|allow)|avoids|prevents|ensures|the (?:reason|point|idea)"
    r"|root cause|(?:problem|issue|bug)(?: is| was|\W*:)|caus(?:es|ed|ing)|which means|this means"
    r"|trade-?offs?|downside|rationale|instead of|rather than|decided)(?!\w)",
    "因为|由于|所以|为了|否则|原因|避免",
)


def asks_why(question: str) -> bool:
    """Whether a question is about a reason, a decision or a rejected idea."""
    return _ASKING_WHY.search(question) is not None


_ASKING_TRIED = lazy(
    r"\b(?:tried|try(?:ing)?|attempt\w*|experiment\w*|abandon\w*|discard\w*|dropped|rejected"
    r"|revert\w*|rolled back|(?:take|taken|took) back|g[ai]ve up|dead ends?|unmerged"
    r"|(?:never|not|didn['’]t) (?:land|merg|ship|work)\w*)\b|试过|尝试|放弃|回滚|撤销",
    re.IGNORECASE,
)


def asks_what_was_tried(question: str) -> bool:
    """Whether a question is about attempts, so that abandoned work may well be its answer."""
    return _ASKING_TRIED.search(question) is not None


def count_reasons(text: str) -> int:
    """How often a text has the words with which people introduce a reason."""
    return _GIVING.count(text)


def first_reason(text: str) -> tuple[int, int]:
    """The span of the first of those words, or else the text's start."""
    return _GIVING.first(text) or (0, 0)


_NEGATING = _Cues(r"(?:not?|never|but|only|without)\b", "[不没但]")
_ANNOUNCING = _Cues(r"(?:let me|let's|i'll|i will|i'm going to|i need to)\b", "让我|接下来")
_REVISING = lazy(rf"\b(?:{wordlists.ENGLISH_REVISIONS})\b|{wordlists.CHINESE_REVISIONS}")
_OPENS_OBJECTING = lazy(
    r"\W*(?:(?:hm+|um+|oh|ok(?:ay)?|well|sorry|please|hey)\W+)*"
    r"(?:no+(?! problem| worries)|nope|nah|not|wait(?! for| until)|stop|hold on|hang on"
    r"|actually|wrong|incorrect"
    r"|but|(?:way |far |that'?s |that is |this is |it'?s )?too|do ?n[o']?t|never|undo|revert"
    r"|scratch that|correction|instead|(?:that|this|it)(?:'?s| is| was) (?:not|wrong)"
    r"|i (?:said|meant|disagree))\b|\W*(?:不|别|错|等等|等一下|太|还是|其实|算了|停)"
)
_OBJECTING = lazy(
    r"\b(?:not|never|no longer|wrong|instead|rather|prefer|must|only|too \w+|revert|undo|disagree"
    r"|dont|doesnt|shouldnt|should|always|actually)\b|n't"
    r"|不[要对是行用应能]|别|错了|应该|必须|改[成为用回]|换[成回]"
)
_AGREEING = lazy(
    r"\W*(?:y|yes|yeah|yep|ok(?:ay)?|sure|thanks?|thx|great|good|nice|perfect|cool|lgtm"
    r"|(?:looks|sounds) good|go|do it|continue|proceed"
    r"|commit|push|next|now|approved?|let'?s)\b"
    r"|\W*(?:好|可以|行|谢谢|继续|对|提交)|\s*/"
)
#: What a message has to say of the one before, it says at once.
_HEAD_CHARS = 300


def _head(text: str) -> str:
    return _straight(text[:_HEAD_CHARS])


def _straight(text: str) -> str:
    return text.lower().replace("’", "'")


def negates(text: str) -> bool:
    return "n't" in _straight(text) or _NEGATING.first(text) is not None


def announces(text: str) -> bool:
    """Whether a text tells what its writer is about to do."""
    return _ANNOUNCING.first(text) is not None


def revises(text: str) -> bool:
    """Whether a message opens by going back on something, as with "actually" or "instead"."""
    return _REVISING.search(_head(text)) is not None


def opens_objecting(prompt: str) -> bool:
    return _OPENS_OBJECTING.match(_head(prompt)) is not None


def objects(prompt: str) -> bool:
    """Whether a prompt may correct or overrule what it answers."""
    return opens_objecting(prompt) or _OBJECTING.search(_head(prompt)) is not None


def agrees(prompt: str) -> bool:
    """Whether a prompt opens by agreeing or by moving on."""
    return _AGREEING.match(_head(prompt)) is not None


_WHO = r"(?:we|I|you|they)"
_ASKING_WHERE = lazy(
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
_TRAILING = lazy(r"(?:\s+(?:work|stuff|task|last time))*[\s?？.。]*$", re.IGNORECASE)
_LONGEST = 300
#: Words with which a question asks for work, whatever it was about.
_ANY_WORK = """
work worked working happen happened go going went gone get got made make change changed changes
accomplish accomplished achieve achieved finish finished complete completed ship shipped progress
activity task tasks thing things stuff everything anything something sessions conversations chats
discussed talked said asked decided summary summarize summarise recap overview report show list give
catch please since till whats weve ive s ve d project repo team busy
"""
_ANY_WORK_CHINESE = "工作|事情|总结|回顾|发生|完成|进展|[干忙搞做][了过]?|[从到至事]"


def is_typed(question: str) -> bool:
    """Whether a question is in the asker's own words, and neither pasted nor quoted."""
    return len(question) <= _LONGEST and not re.search('["“「\n]', question.strip())


def has_topic(question: str) -> bool:
    """Whether a question names what it is about, as "what did we work on?" does not."""
    english = f"{wordlists.ENGLISH_STOP_WORDS} {wordlists.ENGLISH_RECALLING} {_ANY_WORK}".split()
    if not question.isascii():
        chinese = f"{wordlists.CHINESE_STOP_WORDS} {wordlists.CHINESE_RECALLING}".split()
        longest_first = sorted(chinese, key=len, reverse=True)
        question = re.sub("|".join([_ANY_WORK_CHINESE, *longest_first, "一?下"]), " ", question)
    return not set(re.findall(r"\w+", question.lower())).issubset(english)


def resumed_topic(question: str) -> str | None:
    """What "where did we leave off with the cart?" asks about, which may be nothing at all.

    It is None for any other question, and for pasted or quoted text.
    """
    if not is_typed(question):
        return None
    rest, found = _ASKING_WHERE.subn(" ", " ".join(question.split()), count=1)
    return _TRAILING.sub("", rest).strip(" ,，") if found else None

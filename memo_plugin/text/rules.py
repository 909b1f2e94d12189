"""How much a sentence of a prompt reads like a standing rule. It knows English and Chinese."""

import re
from collections.abc import Iterator

from memo_plugin.text import redact, terms
from memo_plugin.text.patterns import lazy

_SHORTEST, _LONGEST = 8, 260
#: A long sentence gathers cues by chance, so each word beyond the usual counts against it.
_USUAL_WORDS, _WORDY = 14, 0.06
_FENCED = lazy(r"```.*?(?:```|\Z)", re.DOTALL)
_BREAK = lazy(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)\s+|(?<=[。！？；])")
_BULLET = lazy(r"^\s*(?:[-*•]|\d+[.)])\s+")
#: A line of output, of a table, of a quotation or of code.
_PASTED = lazy(r"^(?:\s{2,}|\s*[>|#$<+\[{⏺⎿❯●│/])|\*\*|:\d+\b|[{};]\s*$|\t|=>|:=|://")
#: What comes before the verb of a request.
_LEAD = (
    r"(?:^|[,;:] |- |\b(?:and|then|but) )"
    r"(?:(?:ok(?:ay)?|yes|yeah|no|also|and|but|so|then|now|just|please|first|let'?s"
    r"|(?:can|could) (?:you|we)|(?:you|we) (?:should|must|need to))\W+)*"
)
_FORBIDDING = (
    _LEAD + r"(?:do ?n'?t|do not|never|stop|not|no need)\b|\b(?:should|must)(?:n't| not| never)"
    r"|\bwe don't want|不要|(?<![特区分级识类个])别|不许|禁止|不用"
)
#: Each is a pattern and what it counts for.
_CUES = (
    # It says that it holds beyond this task.
    (
        r"\b(?:always|never|from now on|going forward|in (?:the )?future|every time|whenever"
        r"|wherever|by default|as a rule|in general|remember|each time|as usual|next time)\b"
        r"|以后|今后|总是|永远|一律|每次|记住|记得",
        2.0,
    ),
    # It obliges.
    (
        r"\b(?:ensure|make sure|must|prefer\w*|we should|you should|stick to|avoid"
        r"|i'd rather)\b|必须|务必|确保|应该|尽量|优先|避免",
        1.3,
    ),
    # It forbids, or sets one way against another.
    (_FORBIDDING, 2.0),
    (r"\b(?:instead|rather than|too \w+|not just)\b|而不是", 0.6),
    # It puts the steps of the work in order.
    (r"\b(?:first|before|after|until|separate(?:ly)?)\b|先|之前|之后", 0.6),
    # It asks for a way of working, and not only for a result.
    (_LEAD + r"(?:use|keep|follow|match|stick|write|run|reuse|leave)\b|^请?(?:使?用|保持)", 1.0),
    (_LEAD + r"(?:add|create|update|make|check|open|remove|put|commit|push|review|fix)\b", 0.5),
    (r"\b(?:please|let'?s|can (?:you|we))\b|请", 0.4),
    # It is about the craft, which outlasts a task.
    (
        r"\b(?:test(?:s|ing)?|tdd|commits?|branch|prs?|pull requests?|review|lint\w*|format\w*"
        r"|docs?|documentation|readme|changelog|comments?|style|conventions?|naming|spelling"
        r"|language|types?|librar(?:y|ies)|dependenc\w+|logging|duplicat\w+|simple\w*"
        r"|(?:sub)?agents?|plans?|issues?|(?:claude|agents)\.md)\b"
        r"|测试|提交|分支|文档|注释|风格|命名|依赖",
        0.6,
    ),
    # It asks, reports or muses.
    (
        r"^\W*(?:(?:ok|so|and|but|hm+|also)\W+)*"
        r"(?:what|why|how|where|when|which|who|is|are|does|did|was|would|will|if)\b|[吗呢]",
        -1.5,
    ),
    (r"^\W*(?:\w+ )?(?:q|question)\b", -1.5),
    (r"^\W*(?:the|this|that|it|there|i (?:\w+ed|have|had|was|am|see|did|do ?n'?t))\b", -1.0),
    (r"\b(?:maybe|wonder\w*|not sure|i guess|seems?|might)\b|也许|可能", -0.6),
    (r"\b(?:is|are|was|were|has|says)\b", -0.4),
    (r"\b(?:look|explain|tell me|show me|give me)\b", -0.5),
    # It is about this one time.
    (r"\b(?:for now|this time|right now|yet|today)\b|\d{3}|暂时|这次", -1.0),
    (r"\b(?:th(?:is|e) (?:new )?(?:branch|pr)|again|here|now|currently)\b", -0.4),
    (r"\w_\w|\w\(\)|\w/\w+/|(?<!@)\"[^\"]+\"(?!\w)", -0.7),
    # It describes what the program should do in some case.
    (r"\b(?:if|when|once)\b", -0.5),
)
_PATTERNS = [(lazy(pattern), weight) for pattern, weight in _CUES]
#: Words that say how a thing is asked, and not what.
_MANNER = """
ok okay yes yeah please let lets s t d ll m re ve don want like need make sure ensure now go get one
well think can could also just then
"""
_UNTELLING = terms.STOPS | frozenset(map(terms.stem, _MANNER.split()))


def sentences(prompt: str) -> Iterator[str]:
    """Those that the person seems to have typed, and that can be shown whole."""
    for line in _FENCED.sub("\n", prompt).split("\n"):
        if _PASTED.search(line):
            continue
        for sentence in _BREAK.split(_BULLET.sub("", line)):
            sentence = " ".join(sentence.split())
            is_whole = redact.PLACEHOLDER not in sentence and redact.PRIVATE not in sentence
            if is_whole and len(sentence.encode()) >= _SHORTEST and len(sentence) <= _LONGEST:
                yield sentence


def cues(sentence: str) -> float:
    """The sum of what speaks for a rule and against one."""
    text = _plain(sentence)
    wordy = _WORDY * max(len(text.split()) - _USUAL_WORDS, 0)
    return sum(weight for pattern, weight in _PATTERNS if pattern.search(text)) - wordy


def forbids(sentence: str) -> bool:
    return re.search(_FORBIDDING, _plain(sentence)) is not None


def _plain(sentence: str) -> str:
    return sentence.lower().replace("’", "'")


def topic(sentence: str) -> list[str]:
    """The terms that say what it is about, in their order."""
    found = (token.term for token in terms.tokens(sentence) if not token.joined)
    return [term for term in found if term not in _UNTELLING and not term.isdigit()]

"""What stands in for a session's title when its host gives none."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import dropwhile

from memo_plugin.model import MessageKind
from memo_plugin.text import redact
from memo_plugin.text.patterns import lazy

_OPENING_CHARS = 100
_PLACEHOLDERS = (redact.PLACEHOLDER, redact.PRIVATE)
#: Hosts begin a session with this when the person approves a plan.
_PLAN_LEAD = lazy(
    r"\A(?:(?i:(?:please )?implement (?:the following|this|the) plan)(?:[:.…]+|$)"
    r"|A previous agent produced the plan below[^\n]*)\s*"
)
_HEADING = lazy(r"\s*#{1,3} +(?:(?:Implementation )?Plan: *)?(\S.*)")
#: A bare command, or what only points at something: a mention, a path or an image.
_POINTER = r"""(?:@"[^"\n]*"|@\S+|~?/(?:\\ |\S)+|\[(?i:image)[^]\n]*\])"""
_POINTERS = lazy(rf"\A\s*(?:{_POINTER}(?:\s+|\Z))+\Z")
_COMMAND = lazy(r"/[\w:-]+(?:\s|\Z)")
#: A line that frames a prompt: a tag, a rule, a banner or a speaker's name.
_FRAME = lazy(r"</?[\w-]+>|[-=*_]{3,}(?: ?[A-Z ]+[-=*_]{3,})?|#+ ?(?:User|Human|Assistant)\W*\d*:?")
#: A first paragraph that casts the model in a role. One with a number names its task too.
_ROLE = lazy(r"(?i)(?:you are|you're|act as) (?:an?|the) [^\n\d]{0,400}\n\s*\n(?=\s*\S)")
#: The number of a pull request, an issue or a ticket, or one that is given to a command.
_REFERENCE = lazy(r"(?:#|\b(?i:pr|pull|issues?)[ /]|\b[A-Z]{2,}-|\A/[\w:-]+ )(\d+)\b")
#: A text of no more words than this names such a thing, and does not say what it is.
_NAMING_WORDS = 7
#: Stands before a reply's words, in the opening of a session that has no telling prompt so far.
_REPLY = "→ "
#: A line is a template's if this many prompts have it, and most of those that begin alike.
_FEWEST_SHARING = 3
_LINES = 2000
_IDLE = """
hi hello hey yo there claude codex good morning afternoon evening thanks thank you ok okay k yes y
yep yeah no n nope sure please pls continue proceed resume go on ahead do it that this again retry
try test testing ping are great cool nice done next and the a now s let lets commit push
你好 好 好的 继续 谢谢 是 是的
"""
_IDLE_WORDS = frozenset(_IDLE.split())


def first_opening(
    said: Iterable[tuple[MessageKind, str]], known: str | None = None, *, briefed: bool = False
) -> str | None:
    """The opening of the first telling prompt, else of the first. ``known`` comes before them.

    After no prompt, or one that only points at something, the reply tells what was asked.
    """
    said = iter(said)
    if known and is_salient(known) and not _is_reply(known):
        return _explained(known, said)
    for kind, text in said:
        if is_request(kind, text, briefed=briefed):
            if is_salient(prompt := opening(text)):
                return _explained(prompt, said)
            known = known or prompt
        elif kind == MessageKind.ASSISTANT and _only_points(known or ""):
            known = _cut(f"{known or ''} {_REPLY}{text}")
    return known


def _explained(asked: str, later: Iterable[tuple[MessageKind, str]]) -> str:
    """A prompt that only gives a number yields to the first heading that says what that is."""
    if len(asked.split()) > _NAMING_WORDS or not (reference := _REFERENCE.search(asked)):
        return asked
    about = re.compile(rf"(?m)^#{{1,3}} +(.*[#-]{reference[1]}\b.*)")
    replies = (text for kind, text in later if kind == MessageKind.ASSISTANT)
    headings = (_cut(heading) for text in replies for heading in about.findall(text))
    return next((one for one in headings if len(one.split()) > _NAMING_WORDS), asked)


def is_request(kind: MessageKind, text: str, *, briefed: bool) -> bool:
    """Whether a message is a prompt, an approved plan, or the brief of a ``briefed`` subagent."""
    if kind == MessageKind.ASSISTANT:
        return _PLAN_LEAD.match(text) is not None
    return kind == MessageKind.USER or (briefed and kind == MessageKind.SUMMARY)


def _only_points(text: str) -> bool:
    return not text.strip() or _POINTERS.match(text) is not None


def _is_reply(known: str) -> bool:
    asked, arrow, _ = known.partition(_REPLY)
    return bool(arrow) and _only_points(asked)


def distinct_openings(prompts: list[str]) -> list[str | None]:
    """For prompts that begin alike, each one's first telling line that is not their template's."""
    split = [[*filter(None, map(str.strip, one.split("\n", _LINES)[:_LINES]))] for one in prompts]
    sharing = Counter(line for lines in split for line in set(lines))
    least = max(_FEWEST_SHARING, len(prompts) // 2 + 1)
    found: list[str | None] = []
    for prompt, lines in zip(prompts, split, strict=True):
        own = (at for at, line in enumerate(lines) if sharing[line] < least and _tells(line))
        at = next(own, 0)
        better = plan_heading(lines[at]) or opening("\n".join(lines[at:]))
        found.append(better if at and better != opening(prompt) else None)
    return found


def _tells(line: str) -> bool:
    return is_salient(line) and not _FRAME.fullmatch(line)


def is_salient(text: str) -> bool:
    """Whether a prompt or a title says what the session is about, as "hi" and "go on" do not."""
    text = "" if _only_points(text) else _PLAN_LEAD.sub("", text).casefold()
    return any(word not in _IDLE_WORDS for word in re.findall(r"[^\W\d_]+", text))


def plan_heading(text: str) -> str | None:
    """The title of a plan that was pasted or approved."""
    lead = _PLAN_LEAD.match(text)
    heading = _HEADING.match(text, lead.end() if lead else 0)
    return heading[1].strip(" #") if heading else None


def opening(text: str) -> str:
    """A plan's heading, or else the start of what a prompt asks, on one line."""
    if _PLAN_LEAD.match(text):
        text = plan_heading(text) or _PLAN_LEAD.sub("", text) or text
    if role := _ROLE.match(text):
        text = text[role.end() :]
    lines = text[: 20 * _OPENING_CHARS].split("\n")
    lines = [line for line in lines if not _FRAME.fullmatch(line.strip())]
    # A command stays, since it says what to do with the words that follow it.
    words = dropwhile(lambda line: _only_points(line) and not _COMMAND.match(line), lines)
    return _cut("\n".join(words).removeprefix("> ")) or _cut(text)


def _cut(text: str) -> str:
    words = " ".join(text[: 10 * _OPENING_CHARS].split())
    if len(words) <= _OPENING_CHARS:
        return words
    whole = words[:_OPENING_CHARS].rpartition(" ")[0]
    # A placeholder that straddles the cut is kept whole, since titles are checked against it.
    ends = [words.find(one, len(whole)) for one in _PLACEHOLDERS]
    if straddling := [at for at in ends if 0 <= at <= _OPENING_CHARS]:
        return words[: words.index("]", min(straddling)) + 1]
    return whole if len(whole) >= _OPENING_CHARS - 20 else words[:_OPENING_CHARS]


def copies_opening(prompt: str, title: str) -> bool:
    """Whether a title copies a prompt's start and may reach into what was redacted there."""
    opening = _cut(prompt)
    starts = [at for one in _PLACEHOLDERS if (at := opening.find(one)) >= 0]
    if starts:
        return len(title) > min(starts) and title.startswith(opening[: min(starts)])
    return len(title) > len(opening) >= _OPENING_CHARS - 20 and title.startswith(opening)

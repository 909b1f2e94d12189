"""What stands in for a session's title when its host gives none."""

import re
from collections.abc import Iterable

from memo_plugin.text import redact

_OPENING_CHARS = 100
_PLACEHOLDERS = (redact.PLACEHOLDER, redact.PRIVATE)
#: Hosts begin a session with this when the person approves a plan.
_PLAN_LEAD = re.compile(
    r"\A(?i:(?:please )?implement (?:the following|this|the) plan)(?:[:.…]+|$)\s*"
)
_HEADING = re.compile(r"\s*#{1,3} +(?:(?:Implementation )?Plan: *)?(\S.*)")
_SLASH_COMMAND = re.compile(r"\A/[\w:-]+\Z")
_IDLE = """
hi hello hey yo there claude codex good morning afternoon evening thanks thank you ok okay k yes y
yep yeah no n nope sure please pls continue proceed resume go on ahead do it that this again retry
try test testing ping are great cool nice done next and the a now s let lets commit push
你好 好 好的 继续 谢谢 是 是的
"""
_IDLE_WORDS = frozenset(_IDLE.split())


def first_opening(prompts: Iterable[str], known: str | None = None) -> str | None:
    """The opening of the first telling prompt, else of the first. ``known`` comes before them."""
    if known and is_salient(known):
        return known
    for prompt in map(opening, prompts):
        if is_salient(prompt):
            return prompt
        known = known or prompt
    return known


def is_salient(text: str) -> bool:
    """Whether a prompt or a title says what the session is about, as "hi" and "go on" do not."""
    text = _SLASH_COMMAND.sub("", _PLAN_LEAD.sub("", text)).casefold()
    return any(word not in _IDLE_WORDS for word in re.findall(r"[^\W\d_]+", text))


def plan_heading(text: str) -> str | None:
    """The title of a plan that was pasted or approved."""
    lead = _PLAN_LEAD.match(text)
    heading = _HEADING.match(text, lead.end() if lead else 0)
    return heading[1].strip(" #") if heading else None


def opening(text: str) -> str:
    """A plan's heading, or else the start of a prompt, on one line."""
    if _PLAN_LEAD.match(text):
        text = plan_heading(text) or _PLAN_LEAD.sub("", text) or text
    words = " ".join(text[: 10 * _OPENING_CHARS].removeprefix("> ").split())
    if len(words) <= _OPENING_CHARS:
        return words
    whole = words[:_OPENING_CHARS].rpartition(" ")[0]
    # A placeholder that straddles the cut is kept whole, since titles are checked against it.
    ends = [words.find(one, len(whole)) for one in _PLACEHOLDERS]
    if straddling := [at for at in ends if 0 <= at <= _OPENING_CHARS]:
        return words[: words.index("]", min(straddling)) + 1]
    return whole if len(whole) >= _OPENING_CHARS - 20 else words[:_OPENING_CHARS]


def copies_opening(opening: str, title: str) -> bool:
    """Whether a title copies the opening prompt and may reach into what was redacted there."""
    starts = [at for one in _PLACEHOLDERS if (at := opening.find(one)) >= 0]
    if starts:
        return len(title) > min(starts) and title.startswith(opening[: min(starts)])
    return len(title) > len(opening) >= _OPENING_CHARS - 20 and title.startswith(opening)

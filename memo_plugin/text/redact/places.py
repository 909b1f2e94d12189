"""Secrets with a fixed place in some syntax: URLs, headers, commands, XML and SQL."""

from collections.abc import Iterator

from memo_plugin.text.redact.shapes import Span, compiled
from memo_plugin.text.redact.values import is_stand_in, looks_random

_URL_PASSWORD = r"://[^\s:/\"'<>]{0,200}+:(?!\d{1,5}[?#])([^\s/\"<>]{1,2000})@[\w\[]"
_URL_SIGNATURE = r"[?&](?:sig|signature|x-amz-signature|x-goog-signature|key)=([\w%+/=-]{20,})"
_WEBHOOK = (
    r"(?:hooks\.slack\.com/(?:services|workflows|triggers)/|discord(?:app)?\.com/api/webhooks/"
    r"|open\.feishu\.cn/open-apis/bot/v2/hook/)([\w/-]{20,})"
)
_CREDENTIAL = r"([\w.~+/-]{7,}[\w~+/-]=*)"
_BEARER = rf"bearer +{_CREDENTIAL}"
_AUTHORIZATION = rf"authorization[\\\"'\]]*+ ?[:=,][ \\\"']*+(?:[a-z-]{{3,10}} +)?{_CREDENTIAL}"
_COOKIE = r"(?:session(?:_?id)?|sessid|[._]sid)=([\w%.+/=-]{16,})"
_ARGUMENT = r"['\"]?((?<=')[^'\n]{3,200}(?=')|(?<=\")[^\"\n]{3,200}(?=\")|[!#-&(-_a-~]{3,})"
# The search for a flag stops at the next command, so that no text is read twice.
_CURL = rf"curl (?:(?!curl ).){{0,400}}?(?<= )(?:-u|--user)[ =]?['\"]?[^\s:]{{1,99}}:{_ARGUMENT}"
_MYSQL = rf"mysql(?:dump|admin)? (?:(?!mysql).){{0,200}}?(?<= )-p{_ARGUMENT}"
_SSHPASS = rf"sshpass -p ?{_ARGUMENT}"
_SQL = r"(?:(?:with|encrypted|login) password|identified by) '([^'\n]{3,200})'"
_XML = r"<(?:[\w:]{0,30}(?:password|secret|token|api_?key))>([^<\s]{4,})</"


def _found(pattern: str, lower: str, text: str, *, random: bool = False) -> Iterator[Span]:
    for found in compiled(f"(?a){pattern}").finditer(lower):
        value = text[found.start(1) : found.end(1)]
        if not is_stand_in(value) and (not random or looks_random(value)):
            yield found.span(1)


def placed(text: str, lower: str) -> Iterator[Span]:
    """The spans of such secrets. ``lower`` is the text in lower case.

    One character is found many times faster than a word, so most tests begin with one.
    """
    if "/" in text:
        if "://" in text:
            if "@" in text:
                yield from _found(_URL_PASSWORD, lower, text)
            if "=" in text:
                yield from _found(_URL_SIGNATURE, lower, text, random=True)
        if "hook" in lower:
            yield from _found(_WEBHOOK, lower, text)
        if "<" in text:
            yield from _found(_XML, lower, text)
    if "=" in text and "cookie" in lower:
        yield from _found(_COOKIE, lower, text, random=True)
    if "-" in text and (" -u" in text or " -p" in text or " --user" in text):
        # Flags differ by case: mysql's -P is a port.
        for pattern in (_CURL, _MYSQL, _SSHPASS):
            yield from _found(pattern, text, text)
    if "'" in text and ("password '" in lower or "identified by '" in lower):
        yield from _found(_SQL, lower, text)
    if "bearer " in lower:
        yield from _found(_BEARER, lower, text, random=True)
    if "z" in lower and "authorization" in lower:
        yield from _found(_AUTHORIZATION, lower, text, random=True)

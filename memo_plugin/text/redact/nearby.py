"""Long random strings that stand near a word such as "token", in no syntax that Memo knows."""

from collections.abc import Iterator

from memo_plugin.text.redact.names import ends_in_other_thing
from memo_plugin.text.redact.spans import Span, compiled
from memo_plugin.text.redact.values import UUID, is_scrambled, is_stand_in

_SHORTEST = 16
_STRING = rf"[A-Za-z0-9_+/-]{{{_SHORTEST},}}+={{0,2}}"
#: How many characters may part the word from the string.
_BEFORE, _AFTER = 64, 32
_TELLING = (
    r"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))"
    r"(?i:pass(?:word|wd|phrase|code)s?|secrets?|(?:api|access|auth)?(?:token|keys?)"
    r"|cred(?:ential)?s?|auth|bearer)(?![a-z])|密码|口令|密钥|秘钥|令牌"
    r"|(?i:api|access)[\"']? ?[:=][ \"']*$"
)
_PLAINLY_A_KEY = r"(?i)(?:api|secret|access|auth)[ _-]?(?:key|token)[\s\"'`:=*]+$"
# Keys that are published, digests, and data.
_HARMLESS_BEFORE = (
    r"(?i)(?:pub(?:lic|lishable)?[ _-]?(?:key|token)|fingerprint|checksum|digest|integrity|hash"
    r"|sha-?\d*|md5|h1|commit|etag|base64|ssh-\w+|nistp\d+|(?:page|next|continuation)_?token"
    r"|(?:cache|idempotency|primary|partition|host)[ _-]?key)(?: is)?\W*$"
)
# Digests and ids that say what they are, ULIDs, and paths.
_HARMLESS = (
    r"sha\d+-|(?:srvtoolu|toolu|msg|req|call|resp|chatcmpl|run|thread|file|cus|evt|pi|sub|user|org)"
    r"[_-]|0[0-9A-HJKMNP-TV-Z]{25}$|/[a-z]{3,}/|.{0,200}/[a-z]{4,}/"
)
_HASH = rf"{UUID}|(?<![A-Za-z0-9])(?:0x|g)?[0-9a-fA-F]{{7,}}+(?![A-Za-z0-9])"


def _is_told(before: str, after: str) -> bool:
    telling = compiled(_TELLING)
    if not telling.search(before) and not telling.search(after):
        return False
    return not compiled(_HARMLESS_BEFORE).search(before) and not ends_in_other_thing(before)


def _is_secret(value: str, before: str) -> bool:
    if compiled(_HARMLESS).match(value) or is_stand_in(value):
        return False
    if compiled(_HASH).fullmatch(value):
        return compiled(_PLAINLY_A_KEY).search(before) is not None
    # A branch or a file is often named after a hash.
    rest = compiled(_HASH).sub("", value)
    return len(rest) >= _SHORTEST and is_scrambled(rest)


def near_telling_word(text: str, run: Span) -> Iterator[Span]:
    # The random parts of a URL are ids. Its secrets have names, and rules of their own.
    if run[1] - run[0] < _SHORTEST or text.find("://", *run) >= 0:
        return
    for found in compiled(_STRING).finditer(text, *run):
        start, end = found.span()
        before = text[max(0, start - _BEFORE) : start]
        after = text[end : end + _AFTER].partition("\n")[0]
        # What touches a dot or a bracket is a file's name or a piece of code.
        if compiled(r"\.\w|\(").match(after) or compiled(r"\w\.").fullmatch(before[-2:]):
            continue
        if _is_secret(found[0], before) and _is_told(before, after):
            yield start, end

"""How surely a name, such as ``DB_PASSWORD_RO`` or ``max_tokens``, names a secret."""

from enum import Enum, auto

from memo_plugin.text.redact.spans import compiled


class Naming(Enum):
    """What a name leaves for its value to prove."""

    #: It names something else.
    NO = auto()
    #: The value must be long and look drawn at random.
    SELDOM = auto()
    #: The value must not read as a word or a name.
    PERHAPS = auto()
    #: Any literal value is a secret.
    SURELY = auto()


PASSWORDS = ("pass", "pw", "密码", "口令")
_WORD = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])"
_KINDS_OF_KEY = (
    r"(?i)(?:api|access|secret|private|account|auth|app|client|encryption|signing|master|license"
    r"|subscription)[_. -]?$"
)
# The tokens of language models, parsers and paging.
_OTHER_TOKENS = r"(?i)(?:page|next|max|eos|bos|pad|unk|sep|cls|mask|cancellation)_?$"
# After a secret's name, these say which one it is.
_QUALIFIERS = (
    r"prod|production|staging|stage|dev|test|qa|uat|live|local|old|new|value|base|data|ro|rw|ci"
    r"|admin|root|readonly|replica|primary|secondary|backup|main|plain|db"
)
# These make it the name of something about the secret.
_OTHER_THINGS = (
    r"(?:id|uuid|name|file|filename|path|dir|ur[il]|endpoint|host|port|arn|ref|env|var|header|field"
    r"|param|label|prompt|hint|message|msg|error|err|type|kind|format|pattern|regex|re|prefix"
    r"|suffix|char|len|length|size|count|limit|min|max|usage|budget|ttl|timeout|expiry|expire"
    r"|expiration|at|time|date|age|version|hash|hasher|digest|sha|checksum|fingerprint|commit"
    r"|algorithm|alg|method|mode|policy|scope|source|provider|index|command|cmd|class|selector"
    r"|encoding|enabled|required|template|issuer|audience|alias|location|address)s?"
)


def is_password(keyword: str) -> bool:
    return keyword.lower().startswith(PASSWORDS)


def ends_in_other_thing(text: str) -> bool:
    """Whether what follows is assigned to a name like ``key_id`` or ``TOKEN_URL``."""
    name = compiled(r"([A-Za-z]+)(?:[\\\"']*\s?[:=]+| is|(?<=[Ii][Dd]))[\s\\\"'`]+$|([A-Za-z]+)=$")
    found = name.search(text)
    if not found:
        return False
    word = compiled(_WORD).findall(found[1] or found[2])[-1]
    return compiled(_OTHER_THINGS).fullmatch(word.lower()) is not None


def _by_keyword(before: str, keyword: str) -> Naming:
    lower = keyword.lower()
    if lower == "key":
        if compiled(_KINDS_OF_KEY).search(before[-20:]):
            return Naming.SURELY
        shouted = keyword.isupper() and before.endswith("_") and "PUBLIC" not in before[-30:]
        return Naming.SELDOM if shouted else Naming.NO
    if lower == "auth":
        return Naming.SELDOM
    if lower == "token" and compiled(_OTHER_TOKENS).search(before[-20:]):
        return Naming.NO
    if lower in ("pass", "pw"):
        if before.lower().endswith(("_", "pg", "db", "ssh", "require")):
            return Naming.SURELY
        ends_word = before[-1:].isalpha() and not keyword.istitle()
        return Naming.NO if ends_word else Naming.PERHAPS
    # 1Password is a product.
    return Naming.NO if compiled(r"(?:^|\W)1$").search(before[-2:]) else Naming.SURELY


def naming(before: str, keyword: str, suffix: str) -> Naming:
    """The name is given in three parts: ``export DB_``, ``PASSWORD`` and ``_RO``."""
    verdict = _by_keyword(before, keyword)
    words = [word.lower() for word in compiled(_WORD).findall(suffix)]
    if verdict is Naming.NO or all(map(compiled(_QUALIFIERS).fullmatch, words)):
        return verdict
    if any(map(compiled(_OTHER_THINGS).fullmatch, words)):
        return Naming.NO
    return Naming.PERHAPS if verdict is Naming.SURELY else Naming.SELDOM

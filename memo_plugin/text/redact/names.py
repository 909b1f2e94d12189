"""The left side of an assignment: how surely a name, such as ``DB_PASSWORD_RO`` or ``max_tokens``,
names a secret, and the sign after it.
"""

import re
import string
from enum import Enum, auto
from typing import NamedTuple

from memo_plugin.text.redact.values import compiled, is_scrambled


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


_SPACE = r"[^\S\r\n]{0,40}+"
_TARGET = (
    r"(?P<keyword>(?ai:pass(?:word|wd|phrase|code)?|pwd?|secret|token|key|credentials?|auth)"
    r"|密码|口令|密钥|令牌)"
    r"(?P<suffix>(?:[_\d-]|(?<=[a-z])[A-Z])[A-Za-z0-9_-]{0,40}+)?"
    # The end of a quoted name, then a type or a prompt's default.
    r"(?:\\*[\"']|\*\*|`)?\]?(?::? ?&?(?:\w{0,9}[Ss]tr|[Ss]tring)(?= ?=)| \[[\w*]{1,30}\](?=:))?"
    r"(?:(?P<pair>\r?\n *+value: |\", ?\"value\": ?| ++value=)"
    r"|(?P<argument>(?<=[\"']),\s{0,40}+(?=[\"'])|\((?=[\"'])"
    r"| (?:\|\||\?\?) (?=[\"'])|:-(?=[^\s}]{1,99}\}))"
    rf"|(?P<sign>{_SPACE}(?::=(?=[\s\"'])|\?=|=>(?=[\s\"'])|=|:(?!:)|[：是为][:：]?)"
    rf"(?:\*\*(?= ))?{_SPACE})"
    r"(?:(?P<block>[|>][-+]?\r?\n)|(?P<below>\(?\r?\n\s{0,80}+)"
    r"|\((?=\"[^\s\"]{4,400}+\"\s))?"
    r"|(?P<verb> is:? | was )|(?P<space> {1,40}+))“?"
)
# Only flags, a few commands and .netrc assign with a space.
_TAKES_SPACE = r"(?:\bENV|\bsetx?|\bsetenv|\bconfig|\blogin \S+) +(?:-\w+ )?$"
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_.-"


class Target(NamedTuple):
    """A name that may be a secret's, up to where its value begins."""

    found: re.Match[str]
    #: The line so far, without the name.
    lead: str
    name: str
    naming: Naming
    password: bool

    @property
    def sign(self) -> str:
        return self.found["sign"] or ""

    @property
    def opens_line(self) -> bool:
        return self.lead.lstrip(" -\t") in ("", "export ", "ENV ")

    @property
    def is_flag(self) -> bool:
        return self.name.startswith("--")

    @property
    def is_field(self) -> bool:
        """Of a connection string."""
        return self.sign == "=" and self.lead.endswith(";")

    @property
    def is_env(self) -> bool:
        return self.sign == "=" and (self.name.isupper() or self.is_flag)

    @property
    def is_yaml(self) -> bool:
        # A capitalised name before a colon is a label in prose.
        plain = self.sign.strip() == ":" and self.opens_line and not self.name.istitle()
        return plain or self.found["pair"] is not None


def _may_take_space(text: str, at: int) -> bool:
    """A quick test that turns most prose away."""
    near = text[max(0, at - 80) : at]
    return "--" in near or "set" in near or "ENV" in near or "config" in near or "login" in near


def _passes_value(between: str, lead: str, name: str) -> bool:
    """Whether a string in a call, or a default, is the value of the name before it."""
    if between == "(":
        # Of the functions named after a secret, only setters are given one.
        return name.rpartition(".")[2].lower().startswith(("set", "with"))
    # Two strings in a row are a name and its value in a call, and two names in a list.
    return not between.startswith(",") or lead.endswith(('("', "('"))


def _is_key(lead: str, name: str) -> bool:
    """Whether a name before a colon is in a mapping, and not in a sentence."""
    return name.islower() and lead.strip(" -\t")[-1:] in ("", "{", ",", '"', "'")


def target_at(text: str, at: int) -> Target | None:
    """The target whose keyword, such as "token", begins at ``at``."""
    found = compiled(_TARGET).match(text, at)
    if not found or (found["space"] and not _may_take_space(text, at)):
        return None
    before = text[max(0, found.start() - 120) : found.start()].rpartition("\n")[2]
    lead = before.rstrip(_NAME_CHARACTERS)
    keyword, suffix = found["keyword"], found["suffix"] or ""
    name = before[len(lead) :] + keyword + suffix
    # In base 64, a keyword is chance.
    if lead.endswith(("+", "/")) and suffix and is_scrambled(name):
        return None
    # Only JSON is sure to put a value, and nothing else, on the line below its name.
    doubtful = bool(found["below"]) and not lead.endswith('"')
    if found["argument"]:
        if not _passes_value(found["argument"], lead, name):
            return None
        doubtful = not lead[:-1].endswith("define(")
    elif found["space"] and not name.startswith("--"):
        if " " not in lead or not compiled(_TAKES_SPACE).search(lead[-50:]):
            return None
        doubtful = True
    verdict = naming(before, keyword, suffix)
    # Test runners print PASS, "pass" is a verb, and PWD is mostly the shell's folder.
    if name == "PASS" and found["sign"] != "=":
        return None
    if name.lower() in ("pass", "pw") and ":" in (found["sign"] or "") and not _is_key(lead, name):
        return None
    if name in ("PWD", "OLDPWD") and not lead.endswith(";"):
        return None
    if verdict is Naming.NO:
        return None
    if doubtful and verdict is Naming.SURELY:
        verdict = Naming.PERHAPS
    return Target(found, lead, name, verdict, is_password(keyword))

"""The left side of an assignment: a name that may be a secret's, and the sign after it."""

import re
import string
from typing import NamedTuple

from memo_plugin.text.redact.names import Naming, is_password, naming
from memo_plugin.text.redact.spans import compiled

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


def target_at(text: str, at: int) -> Target | None:
    """The target whose telling word, such as "token", begins at ``at``."""
    found = compiled(_TARGET).match(text, at)
    if not found or (found["space"] and not _may_take_space(text, at)):
        return None
    before = text[max(0, found.start() - 120) : found.start()].rpartition("\n")[2]
    lead = before.rstrip(_NAME_CHARACTERS)
    keyword, suffix = found["keyword"], found["suffix"] or ""
    name = before[len(lead) :] + keyword + suffix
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
    if name.lower() in ("pass", "pw") and (found["sign"] or "").endswith(":"):
        return None
    if name in ("PWD", "OLDPWD") and not lead.endswith(";"):
        return None
    if verdict is Naming.NO:
        return None
    if doubtful and verdict is Naming.SURELY:
        verdict = Naming.PERHAPS
    return Target(found, lead, name, verdict, is_password(keyword))

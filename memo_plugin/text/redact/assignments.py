"""Secrets that the name they are assigned to gives away, in configuration, code and prose."""

import re
import string
from collections.abc import Iterator

from memo_plugin.text.redact.shapes import Span, compiled
from memo_plugin.text.redact.values import is_expression, is_stand_in, looks_random

_PASSWORDS = ("pass", "pwd", "密码", "口令")
_KEYWORDS = (*_PASSWORDS, "secret", "token", "key", "credential", "auth", "密钥", "令牌")
_KINDS_OF_KEY = (
    "api|access|secret|private|account|auth|app|client|encryption|signing|master|license"
    "|subscription"
)
_SUFFIX = r"(?:[_-](?:prod|production|staging|dev|test|live|old|new|value|base|data)|_?\d)"
# A name counts by how it ends: max_tokens and password_file name no secret.
_ASSIGNMENT = (
    r"(?P<name>(?ai:(?:pass(?:word|wd|phrase)?|pwd|secret|token|key|credentials?"
    rf"|auth|密码|口令|密钥|令牌){_SUFFIX}?))"
    r"(?:\\*[\"']|\*\*|`)?\]?(?:: ?&?(?:str|string|String)(?= ?=))?"
    r"(?P<sign>[ \t]{0,40}+(?::=|=>|=(?!=)|:(?!:)|[：是为][:：]?)(?:\*\*(?= ))?[ \t]{0,40}+"
    r"| is:? | was |\r?\n *+value: |\", ?\"value\": ?| )"
    r"(?:(?P<block>[|>][-+]?\r?\n)"
    r"|[bru]?(?P<open>\"\"\"|\\{0,3}[\"'`])(?P<quoted>(?:(?!(?P=open))(?:\\.|[^\n\\]))*+)(?P=open)"
    # A bare value ends before the next field of a query or connection string.
    r"|[\"'“]?(?P<bare>(?:[!#-%(-:<-\[\]-_a-~]++|[&;](?![A-Za-z_ ]{2,30}=)|\\(?![nr\\\"]))++))"
)
_OTHER_TOKENS = r"(?:page|next|max|eos|bos|pad|unk|sep|cls|mask|cancellation)_?token$"
_NAME_CHARACTERS = string.ascii_letters + string.digits + "_.-"
_SHORTEST = 4
#: A longer value is not searched for further names, which would take quadratic time.
_NESTING = 100


def _block(text: str, line: str, start: int) -> Span:
    """The indented lines of a YAML block scalar."""
    indent = len(line) - len(line.lstrip(" "))
    found = compiled(rf"(?:\n*+ {{{indent + 1},}}+[^\n]*+)*+").match(text, start)
    body = found[0] if found else ""
    return start + len(body) - len(body.lstrip()), start + len(body.rstrip())


def _is_password(name: str) -> bool:
    return compiled("|".join(_PASSWORDS)).search(name.lower()) is not None


def _names_secret(line: str, name: str, value: str) -> bool:
    """Keys, passes and auths are mostly something else, and need more evidence."""
    line, name = (compiled(f"(?i){_SUFFIX}$").sub("", part) for part in (line[-40:], name))
    lower = name.lower()
    if compiled(_OTHER_TOKENS).search(lower):
        return False
    if lower.endswith("key"):
        if compiled(rf"(?i)(?:{_KINDS_OF_KEY})[_. -]?key$").search(line[-20:]):
            return True
        shouted = name.endswith("_KEY") and "PUBLIC" not in name
        return shouted and len(value) >= 12 and looks_random(value)
    if lower.endswith("auth"):
        return len(value) >= 12 and looks_random(value) and " " not in value
    if lower.endswith("pass"):
        return bool(lower.endswith(("_pass", "pgpass", "dbpass", "sshpass", "requirepass")))
    # 1Password is a product, and PWD is the shell's folder.
    return not name[0].isdigit() and name not in ("PWD", "OLDPWD")


def _quoted_is_secret(name: str, sign: str, value: str) -> bool:
    if sign in ("is", "is:", "was"):
        return looks_random(value) or (_is_password(name) and " " not in value)
    return _is_password(name) or " " not in value


def _bare(text: str, found: re.Match[str], line: str, name: str) -> Span | None:
    start, sign, password = found.start("bare"), found["sign"], _is_password(name)
    value = found["bare"].rstrip(",;.)]}")
    end = start + len(value)
    flag = name.startswith("--")
    # A capitalised name before a colon is a label in prose.
    yaml = sign.strip() == ":" and line.lstrip(" -\t") == name and not name.istitle()
    if is_expression(found["bare"]) or is_expression(value):
        # A bare word is a secret in env files, flags and YAML, and a variable anywhere else.
        if not value.replace("_", "").isalpha() or value.lower() in name.lower():
            return None
        if yaml or "value" in sign:
            words = compiled(r"(?m)(?: [a-z]+){0,11}(?=\r?$| +#)").match(text, end)
            phrase = name.lower().endswith("phrase")
            return (start, words.end()) if words and (phrase or not words[0]) else None
        return (start, end) if sign == "=" and (name.isupper() or flag) else None
    if value.isdigit():
        return (start, end) if password or len(value) >= 12 else None
    setting = sign == "=" or yaml or (flag and password)
    return (start, end) if looks_random(value) or (setting and len(value) >= 6) else None


def _secret(text: str, found: re.Match[str]) -> Span | None:
    value, sign = found["quoted"] or found["bare"] or "", found["sign"].strip()
    if len(value) < _SHORTEST and not found["block"]:
        return None
    line = text[max(0, found.start() - 80) : found.end("name")].rpartition("\n")[2]
    name = line[len(line.rstrip(_NAME_CHARACTERS)) :] or found["name"]
    # Only flags and Dockerfiles assign with a space.
    if not (sign or name.startswith("--") or line.endswith(f"ENV {name}")):
        return None
    if is_stand_in(value) or not _names_secret(line, name, value):
        return None
    if found["block"]:
        return _block(text, line, found.end()) if sign == ":" else None
    if found["bare"]:
        return None if value.startswith("--") else _bare(text, found, line, name)
    # In prose, backticks hold names from code.
    if found["open"] == "`" and not (_is_password(name) or looks_random(value)):
        return None
    # In "PASSWORD=" + name + "x", the quote after the sign ends a string.
    if compiled(r" ?[+,] ?[\w.]+ ?[+,]|\)| ?[+,]\s|\+[\w.]+$").match(value):
        return None
    return found.span("quoted") if _quoted_is_secret(name, sign, value) else None


def assigned(text: str, lower: str) -> Iterator[Span]:
    for keyword in _KEYWORDS:
        at = lower.find(keyword)
        while at >= 0:
            resume = at + len(keyword)
            if found := compiled(_ASSIGNMENT).match(text, at):
                if span := _secret(text, found):
                    yield span
                    resume = span[1]
                elif found.end() - at > _NESTING:
                    resume = found.end()
            at = lower.find(keyword, resume)

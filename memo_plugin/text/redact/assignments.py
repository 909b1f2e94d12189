"""Secrets that the name they are assigned to gives away, in configuration, code and prose."""

from collections.abc import Iterator

from memo_plugin.text.redact import extents
from memo_plugin.text.redact.expressions import is_expression
from memo_plugin.text.redact.names import PASSWORDS, Naming
from memo_plugin.text.redact.spans import Span, compiled
from memo_plugin.text.redact.targets import Target, target_at
from memo_plugin.text.redact.values import (
    is_chinese_prose,
    is_scrambled,
    is_slug,
    is_stand_in,
    looks_like_password,
    looks_random,
    reads_as_words,
)

_KEYWORDS = (*PASSWORDS, "secret", "token", "key", "credential", "auth", "密钥", "令牌")
# What an unquoted value is about, if it is code that an env file's line could be mistaken for.
_FETCHES = r"(?i)pass|pwd|secret|token|key|cred|env|conf|cfg|setting|args|self|this|[(\[]"
_SHORTEST = 4
#: A longer value is not searched for further names, which would take quadratic time.
_NESTING = 100


def _proves_itself(target: Target, value: str) -> bool:
    """Whether a value makes up for the doubt that its name leaves."""
    if target.naming is Naming.SURELY:
        return True
    if " " in value:
        return False
    if is_slug(value):
        # Words joined by hyphens are a passphrase, unless they name a page or another setting.
        phrase = target.password and target.name.isupper() and len(value) >= 12
        return phrase and not compiled(rf"{_FETCHES}|[./]").search(value)
    if target.naming is Naming.SELDOM:
        return len(value) >= 12 and looks_random(value)
    if target.is_env and value.isalpha() and len(value) >= 12:
        return True
    if target.password:
        return looks_like_password(value)
    if target.name.isupper():
        return len(value) >= 8 and looks_random(value)
    return len(value) >= 12 and looks_random(value) and not reads_as_words(value)


def _quoted_is_secret(target: Target, quote: str, value: str) -> bool:
    # In prose, backticks hold names from code.
    if quote == "`" and not (target.password or looks_random(value)):
        return False
    # In the shell, they hold a command.
    if quote == "`" and target.is_env and " " in value:
        return False
    # In "PASSWORD=" + name + "x", the quote after the sign ends a string.
    ends_string = extents.is_open(quote, target.lead + target.found[0])
    if ends_string and compiled(r" ?[+,%] ?[\w.(]|[)\]}]| ?[+,]\s").match(value):
        return False
    if target.found.string.startswith("f", target.found.end()) and "{" in value:
        return False
    if target.found["verb"]:
        return looks_random(value) or (target.password and " " not in value)
    return target.password or not compiled(r"\s").search(value.strip())


def _word_end(text: str, target: Target, value: str) -> int | None:
    """A value that reads as code is a secret only in env files, flags and YAML."""
    end = target.found.end() + len(value)
    word = value.rstrip("!?").replace("_", "")
    if value.lower() in target.name.lower():
        return None
    if target.is_env:
        plain = word.isalpha() or (target.password and not compiled(_FETCHES).search(value))
        return end if plain else None
    if not word.isalpha():
        return None
    if target.is_yaml:
        words = compiled(r"(?m)(?: [a-z]+){0,11}(?=\r?$| +#)").match(text, end)
        phrase = target.name.lower().endswith("phrase")
        return words.end() if words and (phrase or not words[0]) else None
    return end if target.is_field else None


def _stands_alone(text: str, end: int, value: str) -> bool:
    """Whether the line below a name is its value, and not the next setting or statement."""
    if compiled(r"[A-Za-z_][a-z_.-]+[:=]|[A-Z][A-Z0-9_]+=|```|[\w.-]+:$|<\w+>").match(value):
        return False
    return compiled(r"(?m)[,;]? *+\r?$").match(text, end) is not None


def _bare_end(text: str, target: Target, word: str) -> int | None:
    start, password = target.found.end(), target.password
    value = extents.trimmed(word, target.lead)
    if len(value) < _SHORTEST or is_stand_in(value) or value.startswith("--"):
        return None
    # A second equals sign compares, or pins a version.
    compares = value.startswith("=") and target.sign.endswith("=")
    if compares and not (target.opens_line or target.is_flag or target.is_field):
        return None
    if compiled(r"=\d+\.\d").match(value) or not _proves_itself(target, value):
        return None
    if target.found["below"] and not _stands_alone(text, start + len(word), word):
        return None
    if is_expression(word) or is_expression(value):
        return _word_end(text, target, value)
    # In a setting, a last full stop or comma is as likely the password's own.
    setting = target.sign == "=" or target.is_yaml or (target.is_flag and password)
    setting = setting or (password and target.opens_line and target.sign.strip() == "=")
    alone = target.opens_line or target.is_flag or extents.is_field(text, start + len(word))
    whole = password and setting and alone
    end = start + len(word if whole else value)
    if value.isdigit():
        return end if password or len(value) >= 12 else None
    if looks_random(value) or is_scrambled(value):
        return end
    if password and (target.is_env or looks_like_password(value)):
        return end
    return end if setting and len(value) >= 6 and not is_chinese_prose(value) else None


def _in_quotes(text: str, target: Target, quote: str, span: Span) -> list[Span]:
    value, after = text[span[0] : span[1]], span[1] + len(quote)
    if len(value) < _SHORTEST or is_stand_in(value) or not _proves_itself(target, value):
        return []
    # On the line below, a string may be the next key, or a docstring.
    if target.found["below"] and (len(quote) == 3 or text.startswith(":", after)):
        return []
    if not _quoted_is_secret(target, quote, value):
        return []
    pieces = extents.further_pieces(text, after)
    return [span, *(piece for piece in pieces if looks_random(text[piece[0] : piece[1]]))]


def _secrets(text: str, target: Target) -> tuple[list[Span], int]:
    """The secrets in the value, and how far the text was read."""
    found, start = target.found, target.found.end()
    if found["block"]:
        if target.sign.strip() != ":":
            return [], start
        span = extents.block(text, target.lead, start)
        value = text[span[0] : span[1]]
        sure = target.naming is Naming.SURELY or is_scrambled(value.partition("\n")[0])
        return [span] if sure and not is_stand_in(value) else [], span[1]
    # In JSON, a bracket opens an object or a list.
    if target.lead.endswith(('"', "'")) and compiled(r"[\[{]+\\*[\"']").match(text, start):
        return [], start
    line = target.lead + found[0]
    if enclosed := extents.quoted(text, start):
        quote, span, closed = enclosed
        value = text[span[0] : span[1]]
        # Otherwise the quotes are part of an unquoted password.
        if closed or " " in value or is_stand_in(value) or extents.is_open(quote, line):
            return _in_quotes(text, target, quote, span), span[1]
    # Chinese prose goes on after a value without a space.
    word = extents.bare(text, start, line, ascii_only=not found[0].replace("\xa0", "").isascii())
    end = _bare_end(text, target, word)
    return [(start, end)] if end else [], start + len(word)


def assigned(text: str, lower: str) -> Iterator[Span]:
    for keyword in _KEYWORDS:
        at = lower.find(keyword)
        while at >= 0:
            resume = at + len(keyword)
            if target := target_at(text, at):
                spans, read = _secrets(text, target)
                yield from spans
                if spans:
                    resume = max(resume, spans[-1][1])
                elif read - at > _NESTING:
                    resume = read
            at = lower.find(keyword, resume)

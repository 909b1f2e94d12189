"""Secrets that the name they are assigned to gives away, in configuration, code and prose.

Finding where such a value ends is half of the work, since a password may hold any punctuation.
"""

from collections.abc import Iterator

from memo_plugin.text.redact.names import PASSWORDS, Naming, Target, target_at
from memo_plugin.text.redact.values import (
    Span,
    compiled,
    is_chinese_prose,
    is_expression,
    is_scrambled,
    is_slug,
    is_stand_in,
    looks_like_password,
    looks_random,
    reads_as_words,
)

# Chinese punctuation and typographic quotes end a value as a space does.
_STOPS = r"\s\x00-\x1f\u3000-\u303f\uff00-\uff0f\uff1a-\uff20“”"
_WORD = rf"[^{_STOPS}]++"
# What follows a closing quote in code, data or prose.
_CLOSED = (
    rf"(?:[,;:.?)\]}}`\"'\\]|/?>){{0,12}}+(?:[{_STOPS}\u2e80-\ud7ff]|$)|\\[nr]|\.\w\w++\(|/?><"
    r"|[)\]}]{0,9}+(?:[,;&][\[{(]{0,3}\\{0,3}[\"']?[A-Za-z_][\w .-]{0,40}+\\{0,3}[\"']?[:=(]"
    r"|,[\[{]{0,3}\\{0,3}[\"']\w|\.\w\w++\(|\\[nr]|\\?\"[,}])|\+[a-z_]{3}"
)
# In YAML, three quotes open a value that begins with a quote.
_OPENING = r"(?s)[bruf@]?(\"{3}(?=.{0,4000}?\"{3})|'{3}(?=.{0,4000}?'{3})|\\{0,3}[\"'`])"
# The ways of the shell, YAML and SQL to put a single quote between single quotes.
_INNER_QUOTE = r"'\"'\"'|'\\''|''"
# The next field of a query or connection string.
_NEXT_FIELD = r"[&;] ?(?:(?:[A-Za-z][a-z_]{2}|[A-Z_]{3})[\w -]{0,28}=|[a-z]{1,2}=\w++(?:[&;\s]|$))"
# The next member or argument, where no space follows the comma.
_NEXT_MEMBER = r"[}\]]{0,9}+,(?:\{?\\{0,3}[\"'][\w.@$-]{1,60}+\\{0,3}[\"']:|[a-z_]{3}\w{0,40}+[=:])"
_ESCAPED_BREAK = r"\\[nr]"
_NEXT_PIECE = r"[ \t]{0,9}\+?\s{0,80}+\+? ?([\"'])([^\s\"']{4,400}+)\1(?! ?[:=])"
#: How far past a quote a better one to close the value is looked for.
_REACH = 100


def _is_open(quote: str, line: str) -> bool:
    """Whether a string that this quote began is still open at the end of ``line``."""
    return (line.count(quote) - line.count(f"\\{quote}")) % 2 == 1


def _quoted(text: str, at: int) -> tuple[str, Span, bool] | None:
    """The quote at ``at``, what it encloses, and whether the value ends there."""
    opening = compiled(_OPENING).match(text, at)
    if not opening:
        return None
    quote, start = opening[1], opening.end()
    literal = quote.replace("\\", "\\\\")
    if len(quote) == 3 and "\\" not in quote:
        body = rf"(?s)(?:(?!{literal}).){{0,4000}}+(?={literal})"
    elif quote == '\\"':
        # Inside a JSON string every escape is doubled.
        body = r'(?:\\\\\\.|\\[^"]|[^\n\\"])*+(?=\\")'
    elif quote == "'":
        body = rf"(?:{_INNER_QUOTE}|\\(?=''\w|'\"'\"')|\\.|[^\n\\'])*+(?=')"
    else:
        body = rf"(?:(?!{literal})(?:\\.|[^\n\\]))*+(?={literal})"
    # In the shell's and YAML's single quotes, a backslash escapes nothing.
    found = compiled(body).match(text, start) or compiled(
        rf"[^\s{quote[-1]}]*+(?={literal})"
    ).match(text, start)
    if not found:
        return None
    end = _last_quote(text, quote, found.end())
    return quote, (start, found.end() if end is None else end), end is not None


def _last_quote(text: str, quote: str, first: int) -> int | None:
    """A quote with more of the word after it is inside the value, however it was escaped."""
    word = compiled(_WORD).match(text, first, first + _REACH)
    limit = word.end() if word else first
    at = first
    while at >= 0:
        after = at + len(quote)
        doubled = text.startswith(quote, after) or text.startswith(("\\''", "\"'\"'"), after)
        if not doubled and compiled(_CLOSED).match(text, after):
            return at
        at = text.find(quote, after, limit)
    return None


def _further_pieces(text: str, at: int) -> list[Span]:
    """The string literals that are joined to one which ends at ``at``."""
    pieces = []
    while found := compiled(_NEXT_PIECE).match(text, at):
        pieces.append(found.span(2))
        at = found.end()
    return pieces


def _bare(text: str, at: int, line: str, *, ascii_only: bool) -> str:
    """The unquoted value at ``at``. ``line`` is what stands before it."""
    ends = [_NEXT_FIELD, _NEXT_MEMBER]
    open_quotes = [quote for quote in ('"', "'", "`", '\\"') if _is_open(quote, line)]
    ends += [rf"\\{{0,3}}{quote[-1]}(?:{_CLOSED})" for quote in open_quotes]
    if open_quotes or "\\n" in line:
        ends.append(_ESCAPED_BREAK)
    character = "[!-~]" if ascii_only else f"[^{_STOPS}]"
    found = compiled(rf"(?:[A-Za-z0-9]++|(?!{'|'.join(ends)}){character})*+").match(text, at)
    return found[0] if found else ""


def _ends_field(text: str, end: int) -> bool:
    """Whether a value that ends here is followed by another field of a connection string."""
    return compiled(_NEXT_FIELD).match(text, end) is not None


def _trimmed(value: str, line: str) -> str:
    """Without the punctuation of the sentence or the brackets that it stands in."""
    if value.endswith((",", ";", ".")):
        value = value[:-1]
    closers = "".join(
        pair[1] for pair in ("()", "[]", "{}") if line.count(pair[0]) > line.count(pair[1])
    )
    return value.rstrip(closers)


def _block(text: str, line: str, start: int) -> Span:
    """The indented lines of a YAML block scalar."""
    indent = len(line) - len(line.lstrip(" "))
    found = compiled(rf"(?:\n*+ {{{indent + 1},}}+[^\n]*+)*+").match(text, start)
    body = found[0] if found else ""
    return start + len(body) - len(body.lstrip()), start + len(body.rstrip())


_KEYWORDS = (*PASSWORDS, "secret", "token", "key", "credential", "auth", "密钥", "令牌")
# What an unquoted value is about, if it is code that an env file's line could be mistaken for.
_FETCHES = r"(?i)pass|pwd|secret|token|key|cred|env|conf|cfg|setting|args|self|this|[(\[]"
_SHORTEST = 4
#: A longer value is not searched for further names, which would take quadratic time.
_NESTING = 100


def _is_too_short(target: Target, value: str) -> bool:
    return len(value) < _SHORTEST - (target.password and value.isalnum())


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
    ends_string = _is_open(quote, target.lead + target.found[0])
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


def _line_end(text: str, target: Target, end: int) -> int:
    """In YAML and INI files an unquoted password runs to the end of its line."""
    if not target.opens_line or not (target.is_yaml or target.sign == " = "):
        return end
    rest = compiled(r"(?m)(?: \w[\w!@$%&*?-]{0,40}+){1,6}+(?=\r?$| +#)").match(text, end)
    return rest.end() if rest else end


def _bare_end(text: str, target: Target, word: str) -> int | None:
    start, password = target.found.end(), target.password
    value = _trimmed(word, target.lead)
    if _is_too_short(target, value) or is_stand_in(value) or value.startswith("--"):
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
    alone = target.opens_line or target.is_flag or _ends_field(text, start + len(word))
    whole = password and setting and alone
    end = start + len(word if whole else value)
    if value.isdigit():
        return end if password or len(value) >= 12 else None
    if looks_random(value) or is_scrambled(value):
        return _line_end(text, target, end) if whole else end
    if password and (target.is_env or looks_like_password(value)):
        return end
    return end if setting and len(value) >= 6 and not is_chinese_prose(value) else None


def _in_quotes(text: str, target: Target, quote: str, span: Span) -> list[Span]:
    value, after = text[span[0] : span[1]], span[1] + len(quote)
    if _is_too_short(target, value) or is_stand_in(value) or not _proves_itself(target, value):
        return []
    # On the line below, a string may be the next key, or a docstring.
    if target.found["below"] and (len(quote) == 3 or text.startswith(":", after)):
        return []
    if not _quoted_is_secret(target, quote, value):
        return []
    pieces = _further_pieces(text, after)
    return [span, *(piece for piece in pieces if looks_random(text[piece[0] : piece[1]]))]


def _secrets(text: str, target: Target) -> tuple[list[Span], int]:
    """The secrets in the value, and how far the text was read."""
    found, start = target.found, target.found.end()
    if found["block"]:
        if target.sign.strip() != ":":
            return [], start
        span = _block(text, target.lead, start)
        value = text[span[0] : span[1]]
        sure = target.naming is Naming.SURELY or is_scrambled(value.partition("\n")[0])
        return [span] if sure and not is_stand_in(value) else [], span[1]
    # In JSON, a bracket opens an object or a list.
    if target.lead.endswith(('"', "'")) and compiled(r"[\[{]+\\*[\"']").match(text, start):
        return [], start
    line = target.lead + found[0]
    if enclosed := _quoted(text, start):
        quote, span, closed = enclosed
        value = text[span[0] : span[1]]
        # Otherwise the quotes are part of an unquoted password.
        if closed or " " in value or is_stand_in(value) or _is_open(quote, line):
            return _in_quotes(text, target, quote, span), span[1]
    # Chinese prose goes on after a value without a space.
    word = _bare(text, start, line, ascii_only=not found[0].replace("\xa0", "").isascii())
    end = _bare_end(text, target, word)
    return [(start, end)] if end else [], start + len(word)


def assigned(text: str, lower: str) -> Iterator[Span]:
    for keyword in filter(lower.__contains__, _KEYWORDS):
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

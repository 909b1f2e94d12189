"""Where an assigned value ends, given that a password may hold any punctuation."""

from memo_plugin.text.redact.spans import Span, compiled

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


def is_open(quote: str, line: str) -> bool:
    """Whether a string that this quote began is still open at the end of ``line``."""
    return (line.count(quote) - line.count(f"\\{quote}")) % 2 == 1


def quoted(text: str, at: int) -> tuple[str, Span, bool] | None:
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


def further_pieces(text: str, at: int) -> list[Span]:
    """The string literals that are joined to one which ends at ``at``."""
    pieces = []
    while found := compiled(_NEXT_PIECE).match(text, at):
        pieces.append(found.span(2))
        at = found.end()
    return pieces


def bare(text: str, at: int, line: str, *, ascii_only: bool) -> str:
    """The unquoted value at ``at``. ``line`` is what stands before it."""
    ends = [_NEXT_FIELD, _NEXT_MEMBER]
    open_quotes = [quote for quote in ('"', "'", "`", '\\"') if is_open(quote, line)]
    ends += [rf"\\{{0,3}}{quote[-1]}(?:{_CLOSED})" for quote in open_quotes]
    if open_quotes or "\\n" in line:
        ends.append(_ESCAPED_BREAK)
    character = "[!-~]" if ascii_only else f"[^{_STOPS}]"
    found = compiled(rf"(?:[A-Za-z0-9]++|(?!{'|'.join(ends)}){character})*+").match(text, at)
    return found[0] if found else ""


def is_field(text: str, end: int) -> bool:
    """Whether a value that ends here is followed by another field of a connection string."""
    return compiled(_NEXT_FIELD).match(text, end) is not None


def trimmed(value: str, line: str) -> str:
    """Without the punctuation of the sentence or the brackets that it stands in."""
    if value.endswith((",", ";", ".")):
        value = value[:-1]
    closers = "".join(
        pair[1] for pair in ("()", "[]", "{}") if line.count(pair[0]) > line.count(pair[1])
    )
    return value.rstrip(closers)


def block(text: str, line: str, start: int) -> Span:
    """The indented lines of a YAML block scalar."""
    indent = len(line) - len(line.lstrip(" "))
    found = compiled(rf"(?:\n*+ {{{indent + 1},}}+[^\n]*+)*+").match(text, start)
    body = found[0] if found else ""
    return start + len(body) - len(body.lstrip()), start + len(body.rstrip())

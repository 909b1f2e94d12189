"""Whether a value looks like a secret, a stand-in for one, or code that fetches one."""

from memo_plugin.text.redact.shapes import compiled

_STAND_IN = (
    r"(?i)\[(?:redacted|private)\]|\$[{(]|\$[a-z_]+$|(?-i:\$[A-Z_][A-Z0-9_]*$)|\$env:|%\(|%\w+%$"
    r"|%[sdvq](?:\\n)*$|\{\{|#\{|\{[\w.]*\}$|<[\w .-]*>?$|(.)\1*+$|[~.]{0,2}/[a-z._-]+/|https?://"
    r"|(?:.{0,20}[\W_])?(?:your[\w -]|xxxx|placeholder|here$)|.{0,16}(?:\.\.\.|…|\*\*\*)"
    r"|(?:true|false|null|none|nil|undefined|str|string|int|bool|boolean|bytes|text|any|number"
    r"|required|optional|yes|no|include|omit|same-origin|await|new|password|token|secret)\W*$"
    r"|(?-i:[A-Z_]+_(?:PASSWORD|TOKEN|SECRET|KEY)$)"
)
# A name, a path of names, a call or a subscript.
_EXPRESSION = (
    r"[&*@!+]?(?:[A-Za-z_]++|[A-Za-z_]\w{0,30}+(?:(?:\??\.|::|->)[A-Za-z_]{1,40}+\d?)++)"
    r"[,;:)\]}!?.]*$|[&*]?[A-Za-z_][\w.:>!?-]*+[(\[<{][\w.,$*=:\[\](){}<>-]*+$|[(\[{]"
)


def is_stand_in(value: str) -> bool:
    return compiled(_STAND_IN).match(value) is not None


def is_expression(value: str) -> bool:
    if value.isalpha() and looks_random(value):
        return False
    return compiled(_EXPRESSION).match(value) is not None


def looks_random(value: str) -> bool:
    """Not a word or a number: it mixes letters with digits or signs, or flips case very often."""
    core = value[:200].strip("*_.,;:!?()")
    if len(core) < 6 or not any(map(str.isalpha, core)):
        return False
    if compiled(r"[\d!@#$%^&*+=]").search(core):
        return True
    # Names in camel case have humps too, but hardly ever capitals in a row as well.
    humps = len(compiled(r"[a-z][A-Z]").findall(core))
    return len(core) >= 16 and humps >= 3 and len(compiled(r"[A-Z](?=[A-Z])").findall(core)) >= 3

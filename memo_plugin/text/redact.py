"""Secrets and private spans are replaced before any text is written.

Every rule stands behind a substring test, since most messages hold nothing like a secret and one
big regular expression is ten times slower.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache

#: Raise it when the rules catch more, so that stored text is offered for redacting again.
VERSION = 1
MARK = "[redacted]"
PRIVATE = "[private]"

_MARKS = f"{re.escape(MARK)}|{re.escape(PRIVATE)}"

Span = tuple[int, int]

_B64 = r"[A-Za-z0-9_-]"
_ALNUM = r"[A-Za-z0-9]"
# Shapes that providers publish so that scanners can find their keys.
_KEYS = (
    rf"sk-(?:ant|proj|svcacct|admin|or)-{_B64}{{16,}}",
    rf"sk-(?={_B64}*[0-9A-Z]){_B64}*{_ALNUM}{{16}}{_B64}*",
    rf"[spr]k_(?:live|test|prod)_{_ALNUM}{{16,}}|whsec_[A-Za-z0-9+/=]{{24,}}",
    rf"gh[pousr]_{_ALNUM}{{20,}}|github_pat_\w{{30,}}|gl(?:pat|rt|dt|ptt|cbt|oas)-{_B64}{{18,}}",
    r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b",
    rf"LTAI{_ALNUM}{{12,30}}\b|AKID{_ALNUM}{{28,}}",
    rf"AIza{_B64}{{30,}}|ya29\.[\w.-]{{20,}}|GOCSPX-{_B64}{{20,}}|1//0{_B64}{{30,}}",
    rf"(?:xox[abeoprs]|xapp)-\d{_B64}{{14,}}",
    rf"(?:hf|npm|gsk|r8|tvly|pplx|xai|nvapi|lsv2_pt|lsv2_sk)[_-](?={_B64}*[0-9A-Z]){_B64}{{28,}}",
    rf"pypi-Ag{_B64}{{30,}}|dckr_pat_{_B64}{{20,}}|rubygems_[a-f0-9]{{40,}}|cio{_ALNUM}{{32}}\b",
    rf"SG\.{_B64}{{16,}}\.{_B64}{{16,}}|SK[0-9a-f]{{32}}\b|key-[0-9a-f]{{32}}\b",
    r"[0-9a-f]{32}-us\d\d?\b|dapi[0-9a-f]{32}\b|do[opr]_v1_[0-9a-f]{40,}",
    rf"shp(?:at|ss|ca|pa)_[0-9a-fA-F]{{32}}|sq0(?:atp|csp)-{_B64}{{22,}}|PMAK-[0-9a-f-]{{40,}}",
    rf"(?:lin_api|ntn|secret|sbp|sb_secret|figd|nfp|glsa|pul)[_-]{_ALNUM}{{32}}{_B64}*",
    rf"hv[sbr]\.{_B64}{{24,}}|dp\.(?:pt|st|sa|ct)\.[\w.]{{36,}}|ATATT3[\w=-]{{40,}}",
    rf"tskey-[a-z]+-{_B64}{{20,}}|sntry[su]_[\w+/=]{{40,}}|AGE-SECRET-KEY-1[0-9A-Z]{{50,}}",
    rf"(?:bot)?\d{{8,10}}:AA{_B64}{{30,}}|[MNO]{_B64}{{23,27}}\.{_B64}{{6}}\.{_B64}{{27,}}",
    rf"eyJ{_B64}{{8,}}\.{_B64}{{8,}}\.{_B64}*(?:\.{_B64}+)*",
)
_WEBHOOK = (
    r"(?:hooks\.slack\.com/(?:services|workflows|triggers)/|discord(?:app)?\.com/api/webhooks/"
    r"|open\.feishu\.cn/open-apis/bot/v2/hook/)([\w/-]{20,})"
)
# A block that was cut short is redacted as far as it looks like one.
_KEY_BLOCK = (
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?s:(?!-----BEGIN ).){0,20000}?-----END [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"|(?:(?:\s|\\[rn])*+(?:[A-Za-z0-9+/=]{16,}+|[A-Z][\w-]+: \S+))*+)"
)
_URL_PASSWORD = r"://[^\s:/@\"'<>]{0,200}:(?!\d{1,5}[/?#])([^\s/\"<>]{1,400})@[\w\[]"
_HEADER = r"(?:Bearer|bearer|Basic|[Aa]uthorization: [Tt]oken) +([A-Za-z0-9._~+/-]{12,}=*)"
_COMMAND = (
    r"(?:curl\b[^\n]{0,400}? (?:-u|--user)[ =]?['\"]?[^\s:'\"]{1,100}:"
    r"|mysql(?:dump|admin)?\b[^\n]{0,200}? -p['\"]?|sshpass -p ?['\"]?)([^\s'\"]{3,})"
)
_KEYWORDS = ("pass", "pwd", "secret", "token", "key", "credential", "auth", "密码", "密钥", "口令")
_NAME = (
    r"(?i)(?:pass(?:word|wd|phrase)|(?:_|pg|db)pass|pwd|secret|token|credentials?|_auth"
    r"|(?:api|access|secret|private|account|auth|app|client|encryption|signing|master|license"
    r"|subscription)[_. -]?key(?:_base|-data)?|密码|密钥|口令|(?-i:_KEY))"
    r"(?:[_-](?:prod|production|staging|dev|test|live|old|new|value)|_?\d)?$"
)
_ASSIGNMENT = (
    r"(?P<tail>[\w-]{0,24})(?P<quote>\\?[\"']|\*\*|`)?\]?(?::[ ]?(?:str|string|String)(?= ?=))?"
    r"(?P<sign>[ \t]{0,20}(?::=|=>|=(?!=)|:|：|是|为)[ \t]{0,20}| is:? | was | )"
    r"(?:(?P<block>[|>][-+]?\r?\n)|(?P<open>\\?[\"'`])(?P<quoted>(?:\\.|[^\n\\]){0,4000}?)(?P=open)"
    r"|[\"']?(?P<bare>[!#-&(-_a-~]{1,4000}))"
)
_PLACEHOLDER = (
    r"(?i)\[(?:redacted|private)\]|\$[{(]|\$[a-z_]+$|%\(|%\w+%$|\{\{|#\{|\{[\w.]*\}$|<.*>|(.)\1*$"
    r"|.*(?:your[\w -]|xxxx|\.\.\.|…|placeholder|_here$)|[~.]{0,2}/[a-z.]+/|https?://"
    r"|(?:true|false|null|none|nil|undefined|str|string|int|bool|boolean|bytes|text|any|number"
    r"|required|optional|yes|no|include|omit|same-origin|await|new|password|token|secret)\W*$"
)
# What code assigns: a name, a path of names, a call or a subscript.
_EXPRESSION = (
    r"[&*@!]?(?:[A-Za-z_]+|[A-Za-z_]\w{0,30}(?:(?:\??\.|::|->)[A-Za-z_][A-Za-z_]{0,40}\d?)+)"
    r"[,;:)\]}!?.]*$|[A-Za-z_][\w.:>!?-]*[(\[<](?:[\w.,$*=:\[\](){}<>-]*$)|[(\[{]"
)
_KEY_CHARACTERS = bytes(
    120 if byte < 128 and (chr(byte).isalnum() or chr(byte) in "_-") else 32 for byte in range(256)
)
_ASCII_LOWER = {code: code + 32 for code in range(65, 91)}

_compiled = cache(re.compile)


def _places(text: str, needle: str) -> Iterator[int]:
    at = text.find(needle)
    while at >= 0:
        yield at
        at = text.find(needle, at + len(needle))


def _keys(text: str) -> Iterator[Span]:
    """Provider keys all hold a long unbroken run, which is far quicker to find than they are."""
    shape = text.encode("ascii", "replace").translate(_KEY_CHARACTERS)
    at = shape.find(b"x" * 16)
    while at >= 0:
        end = shape.find(b" ", at)
        end = len(shape) if end < 0 else end
        pattern = _compiled(rf"(?a)(?:(?<!{_ALNUM})|(?<=\\[nt])|(?<=%3D))(?:{'|'.join(_KEYS)})")
        # A prefix such as "dp.pt." stands before the run; a key's later parts stand after it.
        for found in pattern.finditer(text, max(0, at - 16), min(end, at + 400) + 120):
            whole = pattern.match(text, found.start())
            if whole:
                end = max(end, whole.end())
                yield whole.span()
        at = shape.find(b"x" * 16, min(end, at + 400))


def _looks_random(value: str) -> bool:
    """Not a word or a number: it mixes letters with digits or signs, or cases over a long run."""
    core = value.strip("*_.,;:!?()")
    if len(core) < 6 or not any(map(str.isalpha, core)):
        return False
    humps = len(re.findall(r"[a-z][A-Z]", core))
    return re.search(r"[\d!@#$%^&*+=]", core) is not None or (len(core) >= 16 and humps >= 4)


def _block(text: str, line_start: int, start: int) -> Span:
    """The indented lines of a YAML block scalar."""
    head = text[line_start:start]
    indent = len(head) - len(head.lstrip(" "))
    found = re.compile(rf"(?: {{{indent + 1},}}[^\n]*\n?)*").match(text, start)
    body = found[0] if found else ""
    return start + len(body) - len(body.lstrip()), start + len(body.rstrip())


def _assigned(text: str, at: int) -> Span | None:
    """The secret assigned to the name whose keyword stands at ``at``."""
    found = _compiled(_ASSIGNMENT).match(text, at)
    if found is None:
        return None
    before = text[max(0, at - 200) : found.end("tail")]
    if not _compiled(_NAME).search(before[-40:]):
        return None
    line = before.rpartition("\n")[2]
    name = re.split(r"[^\w.-]", line)[-1]
    sign = found["sign"].strip()
    if found["block"]:
        return _block(text, found.end("tail") - len(line), found.end()) if sign == ":" else None
    part = "quoted" if found["open"] else "bare"
    value, (start, end) = found[part], found.span(part)
    flag = name.startswith("--")
    if len(value) < 4 or _compiled(_PLACEHOLDER).match(value) or not (sign or flag):
        return None
    password = any(word in name.lower() for word in ("pass", "pwd", "密码", "口令"))
    if name.endswith("_KEY") and not re.search("API|SECRET|PRIVATE|ACCESS", name):
        return (start, end) if len(value) >= 12 and _looks_random(value) else None
    if found["open"]:
        prose = sign not in ("=", ":", ":=", "=>", "") or (" " in value and not password)
        return None if prose and not (password or _looks_random(value)) else (start, end)
    if "&" in value and line[: -len(name)].endswith(("?", "&")):
        value = value.partition("&")[0]
    value = value.rstrip(",;.)]}")
    span = start, start + len(value)
    if _compiled(_EXPRESSION).match(value) and not (value.isalpha() and _looks_random(value)):
        # A bare word is a secret in env files, flags and YAML, and a variable anywhere else.
        shell = found["sign"] == "=" and name.isupper()
        yaml = sign == ":" and line.strip(" -\t") == name and not name.istitle()
        yaml = yaml and text[span[1] : span[1] + 1] in "\r\n"
        word = re.fullmatch(r"[A-Za-z_]+", value) and value.lower() not in name.lower()
        return span if word and (shell or yaml or (flag and (password or sign))) else None
    if value.isdigit():
        return span if password or len(value) >= 12 else None
    setting = found["sign"] == "=" or flag or (sign == ":" and line.strip(" -\t") == name)
    return span if _looks_random(value) or (setting and len(value) >= 6) else None


def _secrets(text: str, lower: str) -> Iterator[Span]:
    yield from _keys(text)
    if "PRIVATE KEY" in text:
        yield from (found.span() for found in _compiled(_KEY_BLOCK).finditer(text))
    for present, pattern in (
        ("://" in text and "@" in text, _URL_PASSWORD),
        ("hook" in lower, _WEBHOOK),
        ("curl" in text or "mysql" in text or "sshpass" in text, _COMMAND),
    ):
        if present:
            for found in _compiled(pattern).finditer(text):
                if not _compiled(r"\$[{(A-Z]|\{|<|\[redacted|\*+$").match(found[1]):
                    yield found.span(1)
    if "earer " in text or "uthorization" in text:
        for found in _compiled(_HEADER).finditer(text):
            if _looks_random(found[1]) and not _compiled(_PLACEHOLDER).match(found[1]):
                yield found.span(1)
    for keyword in _KEYWORDS:
        for at in _places(lower, keyword):
            if span := _assigned(text, at):
                yield span


def _own(text: str, patterns: Sequence[str]) -> Iterator[Span]:
    """What the user's patterns match, short of the marks, which must survive a second pass."""
    for pattern in patterns:
        for found in _compiled(pattern).finditer(text):
            start, end = found.span()
            marks = _compiled(_MARKS).finditer(text, max(0, start - len(MARK)), end + len(MARK))
            if not any(mark.start() <= start and end <= mark.end() for mark in marks):
                yield start, end


def _marked(text: str, spans: Iterable[Span]) -> str:
    pieces, done = [], 0
    for start, end in sorted(span for span in spans if span[1] > span[0]):
        if start >= done:
            pieces += [text[done:start], MARK]
        done = max(done, end)
    return "".join([*pieces, text[done:]]) if pieces else text


def redact(text: str, patterns: Sequence[str] = ()) -> str:
    """Replace secrets with ``[redacted]``, and ``<private>`` spans with ``[private]``.

    ``patterns`` are the user's own regular expressions, whose matches count as secrets.
    """
    lower = text.lower()
    if len(lower) != len(text):
        lower = text.translate(_ASCII_LOWER)
    if "<private>" in lower and (public := _without_private(text)) != text:
        return redact(public, patterns)
    return _marked(text, [*_secrets(text, lower), *_own(text, patterns)])


def _without_private(text: str) -> str:
    """Spans may nest, and one that is never closed runs to the end."""
    pieces, depth, done = [], 0, 0
    for tag in re.finditer(r"(?ai)<(/?)private>", text):
        if not tag[1]:
            if not depth:
                pieces += [text[done : tag.start()], PRIVATE]
            depth += 1
        elif depth:
            depth -= 1
            done = tag.end()
    return "".join(pieces) + ("" if depth else text[done:])


def storable(text: str, patterns: Sequence[str] = ()) -> str:
    """Redacted, and free of the lone surrogates that JSON allows and UTF-8 does not."""
    if not text.isascii():
        text = text.encode("utf-8", "replace").decode()
    return redact(text, patterns)

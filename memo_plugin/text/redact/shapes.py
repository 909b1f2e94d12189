"""Secrets that their own shape gives away: provider keys, JWTs and private key blocks."""

import re
from collections.abc import Iterator
from functools import cache

Span = tuple[int, int]

#: Patterns are compiled on first use, since most processes never meet a secret.
compiled = cache(re.compile)

_B64 = r"[A-Za-z0-9_-]"
_ALNUM = r"[A-Za-z0-9]"
# Shapes that providers publish so that scanners can find their keys.
_KEYS = (
    rf"sk-(?:ant|proj|svcacct|admin|or)-{_B64}{{16,}}",
    rf"sk-(?={_B64}{{0,40}}?[0-9A-Z]){_B64}{{0,24}}?{_ALNUM}{{16}}{_B64}*",
    rf"[0-9a-f]{{32}}\.(?=[a-z0-9]{{0,15}}[A-Z]){_ALNUM}{{16}}\b",
    rf"[spr]k_(?:live|test|prod)_{_ALNUM}{{16,}}|whsec_[A-Za-z0-9+/=]{{24,}}",
    rf"gh[pousr]_{_ALNUM}{{20,}}|github_pat_\w{{30,}}|gl(?:pat|rt|dt|ptt|cbt|oas)-{_B64}{{18,}}",
    r"(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}\b",
    rf"LTAI{_ALNUM}{{12,30}}\b|AKID{_ALNUM}{{28,}}",
    rf"AIza{_B64}{{30,}}|ya29\.[\w.-]{{20,}}|GOCSPX-{_B64}{{20,}}|1//0{_B64}{{30,}}",
    rf"(?:xox[abeoprs]|xapp)-\d{_B64}{{14,}}",
    rf"(?:hf|npm|gsk|r8|tvly|pplx|xai|nvapi|lsv2_pt|lsv2_sk)[_-]"
    rf"(?={_B64}{{0,8}}?{_ALNUM}{{20}})(?={_B64}{{0,30}}?[0-9A-Z]){_B64}{{28,}}",
    rf"pypi-Ag{_B64}{{30,}}|dckr_pat_{_B64}{{20,}}|rubygems_[a-f0-9]{{40,}}|cio{_ALNUM}{{32}}\b",
    rf"SG\.{_B64}{{16,}}\.{_B64}{{16,}}|SK[0-9a-f]{{32}}\b|key-[0-9a-f]{{32}}\b",
    r"[0-9a-f]{32}-us\d\d?\b|dapi[0-9a-f]{32}\b|do[opr]_v1_[0-9a-f]{40,}",
    rf"shp(?:at|ss|ca|pa)_[0-9a-fA-F]{{32}}|sq0(?:atp|csp)-{_B64}{{22,}}|PMAK-[0-9a-f-]{{40,}}",
    rf"(?:lin_api|ntn|secret|sbp|sb_secret|figd|nfp|glsa|pul)[_-]{_ALNUM}{{32}}{_B64}*",
    rf"hv[sbr]\.{_B64}{{24,}}|dp\.(?:pt|st|sa|ct)\.[\w.]{{36,}}|ATATT3[\w=-]{{40,}}",
    rf"tskey-[a-z]+-{_B64}{{20,}}|sntry[su]_[\w+/=]{{40,}}|AGE-SECRET-KEY-1[0-9A-Z]{{50,}}",
    rf"(?:bot)?\d{{8,10}}:AA{_B64}{{30,}}|[MNO]{_B64}{{23,27}}+\.{_B64}{{6}}\.{_B64}{{27,}}",
    rf"(?<![_-])eyJ{_B64}{{8,}}\.{_B64}{{8,}}\.{_B64}*(?:\.{_B64}+)*",
)
# A key starts a word, or follows an escape that only looks like part of one.
_KEY = rf"(?a)(?:(?<!{_ALNUM})|(?<=\\[nrt])|(?<=%3D|%20))(?={_ALNUM})(?:{'|'.join(_KEYS)})"
_RUN = b"x" * 16
_RUN_CHARACTERS = bytes(
    _RUN[0] if bytes([byte]).isalnum() or byte in b"_-" else ord(" ") for byte in range(256)
)

_EDGE = r"-----(BEGIN|END) [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
_LONGEST_BLOCK = 20_000
_BASE64 = r"[A-Za-z0-9+/=]"
# Lines may be escaped, or numbered by the tool that showed the file. The last may be short.
_BODY = (
    r"(?:(?:\s|\\+[rn]|\d{1,6}[\t→])*+"
    rf"(?:{_BASE64}{{16,}}+|(?:Proc-Type|DEK-Info|Version|Comment): [^\n\\]*+))++"
    rf"(?:(?:\r?\n|\\+[rn])++ *+{_BASE64}{{1,15}}+(?=$|[\r\n\\\"'…]|\.\.\.))?"
)
_BODY_BACKWARDS = (
    rf"(?:\s|[rn]\\+)*+(?:{_BASE64}{{1,15}}(?:\s|[rn]\\+)++)?"
    rf"{_BASE64}{{16,}}+(?:(?:\s|\\+r?)++{_BASE64}{{16,}}+)*+"
)


def provider_keys(text: str) -> Iterator[Span]:
    """They all hold a long unbroken run, which is far quicker to find than they are."""
    shape = text.encode("ascii", "replace").translate(_RUN_CHARACTERS)
    at = shape.find(_RUN)
    while at >= 0:
        rest = compiled(r"(?a)[\w.:/+=-]*").match(text, at)
        end = rest.end() if rest else len(text)
        # A prefix such as "dp.pt." stands before the run.
        for found in compiled(_KEY).finditer(text, max(0, at - len(_RUN)), end):
            yield found.span()
        at = shape.find(_RUN, end)


def key_blocks(text: str) -> Iterator[Span]:
    """A block that lacks either edge is redacted as far as it looks like one."""
    edges = list(compiled(_EDGE).finditer(text))
    for previous, edge in zip([None, *edges], edges, strict=False):
        if edge[1] == "BEGIN":
            if body := compiled(_BODY).match(text, edge.end()):
                yield edge.start(), body.end()
            continue
        between = text[previous.end() if previous else 0 : edge.start()]
        if previous and previous[1] == "BEGIN" and len(between) < _LONGEST_BLOCK:
            # Code that only names the two edges holds no key.
            if compiled(rf"{_BASE64}{{16}}").search(between):
                yield previous.start(), edge.end()
        elif body := compiled(_BODY_BACKWARDS).match(between[::-1]):
            yield edge.start() - body.end(), edge.end()

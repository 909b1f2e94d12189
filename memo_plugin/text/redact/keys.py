"""Keys, known by their own shape, by their provider's name, or by a word such as "token" nearby.

Only long runs of key characters are looked at, which are far quicker to find than any key. The
shapes are those that providers publish for scanners. Their lengths are lower bounds where a prefix
says enough, since providers lengthen their keys and people paste them in part.
"""

import re
from collections.abc import Iterator
from functools import lru_cache

from memo_plugin.text.redact.names import ends_in_other_thing
from memo_plugin.text.redact.values import (
    UUID,
    Span,
    compiled,
    is_scrambled,
    is_stand_in,
    reads_as_words,
    seams,
)

#: The shortest key that a provider issues.
_SHORTEST_RUN = b"x" * 14
_SHAPE = bytes(
    ord("x") if bytes([byte]).isalnum() or byte in b"_-+/=.:~%|" else ord(" ")
    for byte in range(256)
)
# Nearly all long runs in prose are words, compounds of words, or the rules of a table.
# In talk about code they are paths and names in camel case.
_WORDS = (
    r"[-.:/|=~_]*+(?:[A-Za-z][a-z]{0,17}+(?:(?<=[a-z]{2})[A-Z][a-z]{2,15}+)*+(?:[-.:/|_]++|$))*+"
)


def long_runs(text: str) -> Iterator[Span]:
    shape = text.encode("ascii", "replace").translate(_SHAPE) + b" "
    start = shape.find(_SHORTEST_RUN)
    while start >= 0:
        end = shape.find(b" ", start)
        if not compiled(_WORDS).fullmatch(text, start, end):
            yield start, end
        start = shape.find(_SHORTEST_RUN, end)


_ALNUM = r"[A-Za-z0-9]"
_HEX = r"[0-9a-fA-F]"
_URL64 = r"[A-Za-z0-9_-]"
_PADDED = r"[A-Za-z0-9_=-]"
_BASE64 = r"[A-Za-z0-9+/=]"

#: Shapes that nothing else has.
_CERTAIN = {
    "1Password": r"A3-[A-Z0-9]{6}(?:-[A-Z0-9]{5,11}){4,5}|ops_eyJ[\w+/=-]{40,}",
    "Adobe": rf"p8e-{_URL64}{{32,}}",
    "age": r"AGE-SECRET-KEY-1[0-9A-Z]{50,}",
    "Airtable": rf"pat{_ALNUM}{{14}}\.{_HEX}{{64}}",
    "Alibaba and Tencent": rf"LTAI{_ALNUM}{{12,30}}\b|AKID{_ALNUM}{{28,}}",
    "Anthropic, OpenAI and OpenRouter": rf"sk-(?:ant|proj|svcacct|admin|or)-{_URL64}{{16,}}",
    "Artifactory": rf"AKCp{_ALNUM}{{60,}}|cmVmd{_ALNUM}{{55,}}",
    "Atlassian": rf"ATATT3{_PADDED}{{40,}}",
    "Authress": (
        rf"(?:sc|ext|scauth|authress)_{_ALNUM}{{5,30}}\.{_ALNUM}{{4,6}}"
        rf"\.acc{_URL64}{{11,33}}\.[\w+/=-]{{30,}}"
    ),
    "AWS": r"(?:AKIA|ASIA|ABIA|ACCA|A3T[A-Z0-9])[A-Z0-9]{16}\b",
    "AWS Bedrock": rf"ABSK{_BASE64}{{40,}}|bedrock-api-key-YmVk{_BASE64}{{20,}}",
    "Azure": r"[\w~.]{3}\dQ~[\w~.-]{30,}[\w~-]|[\w~.]{3}\dQ~[\w~.-]{31}",
    "Brevo": rf"x(?:key|smtp)sib-{_URL64}{{64,}}",
    "ClickHouse": rf"4b1d(?!{_HEX}{{38}}){_ALNUM}{{38}}\b",
    "Clojars": rf"(?:CLOJARS|clojars)_{_ALNUM}{{60,}}",
    "Cloudflare": rf"v1\.0-{_HEX}{{24}}-{_HEX}{{100,}}",
    "crates.io": rf"cio{_ALNUM}{{32}}\b",
    "Databricks": rf"dapi{_HEX}{{32}}(?:-\d)?\b",
    "Defined Networking": rf"dnkey-{_PADDED}{{70,}}",
    "DigitalOcean": rf"do[opr]_v1_{_HEX}{{40,}}",
    "Discord": rf"[MNO]{_URL64}{{22,27}}+\.{_URL64}{{6,7}}\.{_URL64}{{27,}}",
    "Docker Hub": rf"dckr_[op]at_{_URL64}{{20,}}",
    "Doppler": r"dp\.(?:pt|st|sa|ct|scim|audit)\.(?:[\w-]{1,40}\.)?\w{36,}",
    "Dropbox": rf"sl\.(?:u\.)?{_PADDED}{{130,}}",
    "Dropbox, long-lived": rf"{_ALNUM}{{11}}A{{10}}(?!A{{9}}){_PADDED}{{43}}(?![\w+/=%])",
    "Duffel": rf"duffel_(?:test|live)_{_PADDED}{{40,}}",
    "Dynatrace": rf"dt0[a-z]\d\d\.{_ALNUM}{{24}}\.{_ALNUM}{{60,}}",
    "EasyPost": rf"EZ[AT]K{_ALNUM}{{50,}}",
    "Facebook": rf"EAA[A-Z]{_ALNUM}{{100,}}|\d{{15,16}}[|%]{_URL64}{{27,}}",
    "Flutterwave": rf"FLW(?:SEC|PUB)K(?:_TEST)?-{_ALNUM}{{12,}}(?:-X)?",
    "Fly.io": rf"fo1_{_URL64}{{40,}}|fm(?:1[ar]|2)_[\w+/=-]{{80,}}",
    "Frame.io": rf"fio-u-{_PADDED}{{60,}}",
    "GitHub": rf"gh[pousr]_{_ALNUM}{{20,}}|github_pat_\w{{30,}}",
    "GitLab": (
        rf"(?:gl(?:pat|rtr?|dt|ptt|cbt|oas|ffct|ft|imt|agent|soat|wt)-|GR1348941){_URL64}{{18,}}"
        r"(?:(?:\.[0-9a-z]{2})?\.[0-9a-z]{9}\b)?"
    ),
    "Google": rf"AIza{_URL64}{{30,}}|ya29\.[\w.-]{{20,}}",
    "Google OAuth": rf"GOCSPX-{_URL64}{{20,}}|1//0{_URL64}{{30,}}",
    "Grafana": rf"(?:eyJrIjoi|glc_){_BASE64}{{32,}}",
    "Harness": rf"[ps]at\.{_URL64}{{22}}\.{_ALNUM}{{24}}\.{_ALNUM}{{20,}}",
    "Heroku": rf"HRKU-{_URL64}{{36,}}",
    "Hugging Face": rf"(?:hf|api_org)_{_ALNUM}{{34,}}\b",
    "Infracost": rf"ico-{_ALNUM}{{32}}\b",
    "Intra42": rf"s-s4t2(?:ud|af)-{_HEX}{{60,}}",
    "JWT": rf"(?<![_-])ey[JA]{_URL64}{{8,}}+={{0,2}}\.{_PADDED}{{8,}}\.{_PADDED}*(?:\.{_URL64}+)*",
    "JWT in base 64": r"ZXlK[\w+/=-]{44,}",
    "Lob": r"(?:live|test)_(?:[0-9a-f]{35}|pub_[0-9a-f]{31})\b",
    "Mailchimp": rf"{_HEX}{{32}}-us\d\d?\b",
    "Mailgun": rf"(?:pub)?key-{_HEX}{{32}}\b",
    "Mapbox": rf"[pst]k\.{_URL64}{{60,}}+\.{_URL64}{{20,}}",
    "MaxMind": rf"{_ALNUM}{{6}}_{_ALNUM}{{29}}_mmk\b",
    "New Relic": rf"NR(?:AK|II|JS|AA|IQ)-{_URL64}{{19,}}",
    "Octopus Deploy": r"API-[A-Z0-9]{26,}\b",
    "OpenShift": rf"sha256~{_URL64}{{43}}",
    "Plaid": r"access-(?:sandbox|development|production)-[0-9a-f-]{36}",
    "PlanetScale": r"pscale_(?:tkn|oauth|pw)_[\w=.-]{31,}[\w=-]|pscale_[a-z]+_[\w=.-]{32}",
    "Postman": rf"PMAK-{_HEX}{{24}}-{_HEX}{{16,}}",
    "Prefect": rf"pn[ub]_{_ALNUM}{{36,}}",
    "PyPI": rf"pypi-Ag{_URL64}{{30,}}",
    "ReadMe": rf"rdme_{_ALNUM}{{60,}}",
    "RubyGems": rf"rubygems_{_HEX}{{40,}}",
    "Scalingo": rf"tk-us-{_URL64}{{48,}}",
    "SendGrid": rf"SG\.(?:{_URL64}{{16,}}+\.{_URL64}{{16,}}|[\w=.-]{{66}})",
    "Sentry": r"sntry[su]_[\w+/=]{40,}",
    "SettleMint": rf"sm_[aps]at_{_ALNUM}{{16,}}",
    "Shippo": rf"shippo_(?:live|test)_{_HEX}{{40,}}",
    "Shopify": rf"shp(?:at|ss|ca|pa)_{_HEX}{{32,}}",
    "Slack": rf"(?:xoxe\.)?(?:xox[a-eoprs]|xapp)-\d{_URL64}{{8,}}|xox[ar]-{_ALNUM}{{8,}}",
    "Sonar": rf"sq[uap]_{_PADDED}{{40,}}",
    "Sourcegraph": rf"sgp_(?:{_HEX}{{16}}_|local_)?{_HEX}{{40}}",
    "Square": rf"sq0(?:atp|csp)-{_URL64}{{22,}}",
    "Stripe": rf"[spr]k_(?:live|test|prod)_{_ALNUM}{{10,}}|whsec_{_BASE64}{{24,}}",
    "Tailscale": rf"tskey-[a-z]+-{_URL64}{{20,}}",
    "Telegram": rf"(?:bot)?\d{{5,16}}:A{_URL64}{{31,}}",
    "Terraform": rf"{_ALNUM}{{14}}\.atlasv1\.{_PADDED}{{50,}}",
    "Twilio": rf"SK{_HEX}{{32}}\b",
    "Twitter": r"A{21,22}(?!AAA)[A-Za-z0-9%]{80,110}+(?![+/=\w])",
    "Typeform": r"tfp_[\w.=-]{50,}[\w=-]",
    "Vault": rf"hv[sbr]\.{_URL64}{{24,}}",
    "Yandex": rf"t1\.{_PADDED}{{1,300}}+\.{_PADDED}{{86,}}|AQVN{_URL64}{{35,}}",
    "Zhipu": rf"[0-9a-f]{{32}}\.(?=[a-z0-9]{{0,15}}[A-Z]){_ALNUM}{{16}}\b",
    "sk- and a long word": (
        rf"sk-(?={_URL64}{{0,40}}?[0-9A-Z]){_URL64}{{0,24}}?{_ALNUM}{{16}}{_URL64}*"
    ),
    "a short prefix and a long word": (
        r"(?:hf|npm|gsk|r8|tvly|pplx|xai|nvapi|lsv2_pt|lsv2_sk)[_-]"
        rf"(?={_URL64}{{0,8}}?{_ALNUM}{{20}})(?={_URL64}{{0,30}}?[0-9A-Z]){_URL64}{{28,}}"
        rf"|(?:lin_api|ntn|secret|sbp|nfp|glsa|pul)[_-]{_ALNUM}{{32}}{_URL64}*"
    ),
}
#: Shapes that names in code can have too, so they count only when they look drawn at random.
_LIKELY = {
    "Figma and Supabase": rf"(?:figd|sb_secret)_{_URL64}{{20,}}",
    "Square": rf"(?<![+/_-])EAAA{_URL64}{{22,60}}+(?![+/=\w-])",
    "Vault, old": rf"(?<![\w.])s\.(?=[A-Za-z]{{0,23}}\d){_ALNUM}{{24}}(?![\w(])",
    "Discord, old": rf"(?<![_-]){_URL64}{{23,28}}+\.{_URL64}{{6,7}}\.{_URL64}{{27,38}}+(?![\w(-])",
}
# A key starts a word, or follows an escape that only looks like part of one.
_START = rf"(?:(?<!{_ALNUM})|(?<=\\[nrt])|(?<=%3D|%20))"
_KEY = rf"(?a){_START}(?:{'|'.join(_CERTAIN.values())}|(?P<likely>{'|'.join(_LIKELY.values())}))"
#: No shape looks further than this behind the place where it starts.
_LOOKS_BACK = 3
_REMEMBERED_CHARS = 200


@lru_cache(maxsize=8192)
def _may_hold_key(text: str, start: int) -> bool:
    """The same paths and hashes come again and again, and trying every shape on one is slow."""
    return compiled(_KEY).search(text, start) is not None


def provider_keys(text: str, run: Span) -> Iterator[Span]:
    start, end = run
    first = max(0, start - _LOOKS_BACK)
    if end - start <= _REMEMBERED_CHARS and not _may_hold_key(text[first:end], start - first):
        return
    for found in compiled(_KEY).finditer(text, start, end):
        if not found["likely"] or is_scrambled(found[0]):
            yield found.span()


_UUID_LENGTH = 36
#: The lengths of each provider's keys and client ids. They keep most hashes and ids out.
_LENGTHS: dict[str, tuple[int, ...]] = {
    "adafruit": (32,),
    "adobe": (32,),
    "airtable": (17,),
    "algolia": (32,),
    "alibaba": (30,),
    "artifactory": (64, 73),
    "asana": (16, 32),
    "atlassian": (24,),
    "beamer": (46,),
    "bintray": (64, 73),
    "bitbucket": (32, 64),
    "bittrex": (32,),
    "cloudflare": (37, 40),
    "codecov": (32, _UUID_LENGTH),
    "cohere": (40,),
    "coinbase": (64,),
    "confluence": (24,),
    "confluent": (16, 64),
    "contentful": (43,),
    "contribsys": (17,),
    "datadog": (32, 40),
    "discord": (18, 32, 64),
    "droneci": (32,),
    "dropbox": (15, 64),
    "etsy": (24,),
    "facebook": (32,),
    "fastly": (32,),
    "finicity": (20, 32),
    "finnhub": (20,),
    "flickr": (32,),
    "freshbooks": (64,),
    "gitter": (40,),
    "gocardless": (45,),
    "heroku": (_UUID_LENGTH,),
    "hubspot": (_UUID_LENGTH,),
    "intercom": (60,),
    "jfrog": (64, 73),
    "jira": (24,),
    "kraken": tuple(range(80, 91)),
    "kucoin": (24, _UUID_LENGTH),
    "launchdarkly": (40,),
    "linear": (32,),
    "linked_in": (14, 16),
    "looker": (20, 24),
    "mailgun": (50,),
    "mattermost": (26,),
    "meraki": (40,),
    "message_bird": (25, _UUID_LENGTH),
    "netlify": tuple(range(40, 47)),
    "new_relic": (40, 64),
    "new_york_times": (32,),
    "nytimes": (32,),
    "okta": (42,),
    "plaid": (24, 30),
    "private_ai": (32,),
    "rapidapi": (50,),
    "sendbird": (_UUID_LENGTH, 40),
    "sentry": (64,),
    "snyk": (_UUID_LENGTH,),
    "sonar": (40,),
    "sourcegraph": (40,),
    "squarespace": (_UUID_LENGTH,),
    "sumo": (14, 64),
    "travis": (22,),
    "twitch": (30,),
    "twitter": (25, *range(36, 67)),
    "xray": (64, 73),
    "yandex": (40,),
    "zendesk": (40,),
}
_BY_LETTERS = {name.replace("_", ""): lengths for name, lengths in _LENGTHS.items()}
_PROVIDER = "|".join(name.replace("_", "[ _-]?") for name in _LENGTHS)
_SIGN = r"(?:[\s\\\"'`\]]{0,4}+(?:[:?]{0,3}=>?|[:>,(]|\|\|)| is)[\s\\\"'`]{0,12}+"
_VALUE = r"[\w+/=-]{14,100}+|[0-9a-f]{8}:[0-9a-f]{8}"
# The value is only looked at, since it may itself begin with the next provider's name.
_NAMED = rf"(?a)({_PROVIDER})(?=([ \w.-]{{0,24}}?){_SIGN}({_VALUE})(?![\w@(+/=-]|\.\w))"
_ASSIGNS = r"(?:[=:>,(|]| is)[\s\\\"'`]{0,12}+(?:[\w+/=-]{14}|[0-9a-f]{8}:)"
#: How far before a value its provider's name can begin.
_REACH = 60
_OTHER_THINGS = (
    r"commit|sha(?!re)|hash|sum\b|digest|md5|rev|ref\b|release|version|build|deploy|request|trace"
    r"|event|issue|page|post|user(?!.*(?:key|api))|channel|guild|zone|site|project|uuid|ur[il]|file"
)


def _is_key(provider: str, rest_of_name: str, value: str) -> bool:
    if len(value) not in _BY_LETTERS[re.sub("[ _-]", "", provider)]:
        return False
    if compiled(_OTHER_THINGS).search(rest_of_name) or is_stand_in(value):
        return False
    if value.isdigit():
        # Asana and Discord number everything in the way that they number clients.
        return provider in ("asana", "discord") and not compiled("(?<!client)[ _]id").search(
            rest_of_name
        )
    if compiled(UUID).fullmatch(value):
        return not rest_of_name.endswith("id") or provider.endswith("bird")
    shouted = value.isalpha() and value.isupper()
    return ":" in value or shouted or seams(value) > 0 or not reads_as_words(value)


def beside_provider(text: str, lower: str, run: Span) -> Iterator[Span]:
    start, end = run
    # Most runs are assigned to nothing, and trying every provider on them would be slow.
    if not compiled(_ASSIGNS).search(lower, max(0, start - 16), end):
        return
    for found in compiled(_NAMED).finditer(lower, max(0, start - _REACH), end + 1):
        at, stop = found.span(3)
        if at >= start and _is_key(found[1], found[2], text[at:stop]):
            yield at, stop


_SHORTEST = 16
_STRING = rf"[A-Za-z0-9_+/-]{{{_SHORTEST},}}+={{0,2}}"
#: How many characters may part the word from the string.
_BEFORE, _AFTER = 64, 32
_KEYWORD = (
    r"(?:(?<![A-Za-z])|(?<=[a-z])(?=[A-Z]))"
    r"(?i:pass(?:word|wd|phrase|code)s?|secrets?|(?:api|access|auth)?(?:token|keys?)"
    r"|cred(?:ential)?s?|auth|bearer)(?![a-z])|密码|口令|密钥|秘钥|令牌"
    r"|(?i:api|access)[\"']? ?[:=][ \"']*$"
)
#: Every keyword in ASCII holds one of these, which are far quicker to find.
_KEYWORD_PART = r"pass|secret|token|key|cred|auth|bearer|api|access"
_PLAINLY_A_KEY = r"(?i)(?:api|secret|access|auth)[ _-]?(?:key|token)[\s\"'`:=*]+$"
# Keys that are published, digests, and data.
_HARMLESS_BEFORE = (
    r"(?i)(?:pub(?:lic|lishable)?[ _-]?(?:key|token)|fingerprint|checksum|digest|integrity|hash"
    r"|sha-?\d*|md5|h1|commit|etag|base64|ssh-\w+|nistp\d+|(?:page|next|continuation)_?token"
    r"|(?:cache|idempotency|primary|partition|host)[ _-]?key)(?: is)?\W*$"
)
# Digests and ids that say what they are, ULIDs, and paths.
_HARMLESS = (
    r"sha\d+-|(?:srvtoolu|toolu|msg|req|call|resp|chatcmpl|run|thread|file|cus|evt|pi|sub|user|org)"
    r"[_-]|0[0-9A-HJKMNP-TV-Z]{25}$|/[a-z]{3,}/|.{0,200}/[a-z]{4,}/"
)
_HASH = rf"{UUID}|(?<![A-Za-z0-9])(?:0x|g)?[0-9a-fA-F]{{7,}}+(?![A-Za-z0-9])"


def _has_keyword(before: str, after: str) -> bool:
    telling = compiled(_KEYWORD)
    if not telling.search(before) and not telling.search(after):
        return False
    return not compiled(_HARMLESS_BEFORE).search(before) and not ends_in_other_thing(before)


def _is_secret(value: str, before: str) -> bool:
    if compiled(_HARMLESS).match(value) or is_stand_in(value):
        return False
    if compiled(_HASH).fullmatch(value):
        return compiled(_PLAINLY_A_KEY).search(before) is not None
    # A branch or a file is often named after a hash.
    rest = compiled(_HASH).sub("", value)
    return len(rest) >= _SHORTEST and is_scrambled(rest)


def near_keyword(text: str, lower: str, run: Span) -> Iterator[Span]:
    # The random parts of a URL are ids. Its secrets have names, and rules of their own.
    if run[1] - run[0] < _SHORTEST or text.find("://", *run) >= 0:
        return
    # Beyond ASCII, more letters match a keyword's than are lowered to them.
    near = lower[max(0, run[0] - _BEFORE) : run[1] + _AFTER]
    if near.isascii() and not compiled(_KEYWORD_PART).search(near):
        return
    for found in compiled(_STRING).finditer(text, *run):
        start, end = found.span()
        before = text[max(0, start - _BEFORE) : start]
        after = text[end : end + _AFTER].partition("\n")[0]
        # What touches a dot or a bracket is a file's name or a piece of code.
        if compiled(r"\.\w|\(").match(after) or compiled(r"\w\.").fullmatch(before[-2:]):
            continue
        if _is_secret(found[0], before) and _has_keyword(before, after):
            yield start, end

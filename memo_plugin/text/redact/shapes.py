"""Keys that their own shape gives away, as providers publish it for scanners.

Lengths are lower bounds where a prefix is telling enough, since providers lengthen their keys and
people paste them in part.
"""

from collections.abc import Iterator
from functools import lru_cache

from memo_plugin.text.redact.spans import Span, compiled
from memo_plugin.text.redact.values import is_scrambled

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

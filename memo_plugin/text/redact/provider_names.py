"""Keys with no prefix, known by their length and by their provider's name before them."""

import re
from collections.abc import Iterator

from memo_plugin.text.redact.spans import Span, compiled
from memo_plugin.text.redact.values import UUID, is_stand_in, reads_as_words, seams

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
    return ":" in value or seams(value) > 0 or not reads_as_words(value)


def beside_provider(text: str, lower: str, run: Span) -> Iterator[Span]:
    start, end = run
    # Most runs are assigned to nothing, and trying every provider on them would be slow.
    if not compiled(_ASSIGNS).search(lower, max(0, start - 16), end):
        return
    for found in compiled(_NAMED).finditer(lower, max(0, start - _REACH), end + 1):
        at, stop = found.span(3)
        if at >= start and _is_key(found[1], found[2], text[at:stop]):
            yield at, stop

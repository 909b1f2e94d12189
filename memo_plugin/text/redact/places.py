"""Secrets with a fixed place in some syntax: URLs, headers, curl, XML, the armour of a
private key, and Kubernetes Secrets.
"""

from collections.abc import Iterator

from memo_plugin.text.redact.clients import ARGUMENT
from memo_plugin.text.redact.values import (
    Span,
    captured,
    compiled,
    is_scrambled,
    is_slug,
    is_stand_in,
    looks_like_password,
    looks_random,
)

_URL_PASSWORD = r"://[^\s:/\"'<>]{0,200}+:(?!\d{1,5}[?#])([^\s/\"<>]{1,2000})@(?!sha256:)[\w\[]"
# People paste passwords without escaping them. Digits after the colon are more likely a port.
_RAW_URL_PASSWORD = (
    r"://[\w.%+-]{0,200}+:(?!\d{2,5}\b|\$?\{\w+\}|[/\\]\w+[/\\])((?:(?!://)\S){1,100}?)"
    r"@(?!sha256:)(?=[\w.-]{2,200}+(?::\d++)?(?:[/?][\w/?=&.%-]{0,200}+)?[\"'`,;)]{0,4}(?![!-~]))"
)
# Whoever knows Sidekiq's licence has both halves of it.
_LICENCE_USER = r"://([0-9a-f]{8}:[0-9a-f]{8})@\w+\.contribsys\."
_URL_USER = r"://([\w.~%+=!-]{12,400}+)(?::(?:x-oauth-basic|x|\[redacted\])?)?@"
_URL_PATH = (
    r"/(?:(?:token|key|apikey|secret|invite|verify|confirm|magic-link|(?:password[_-])?reset"
    r"(?:[_-]password)?|(?:web)?hooks?(?:/catch/\d++)?)/|(?<=infura\.io/)v3/|(?<=alchemy\.com/)v2/"
    r"|(?<=quiknode\.pro/)|(?<=hc-ping\.com/))([\w-]{16,400}+)(?!\.\w)"
)
_HEX_KEY = r"[0-9a-f-]{20,}"
_ORACLE = r"oracle:(?:thin|oci8?):[\w$#]{1,99}+/\"?([^\s\"]{3,200}?)\"?@(?![^\s@]{0,99}@)"
_HOST_AND_PORT = r"@(?://)?[\w.-]{2,200}+:\d{2,5}\b"
_LOGIN = r"(?<![^\s'\"`=(\u2e80-\uffef])[A-Za-z][\w.-]{1,40}+[:/]([^\s'\"`/:]{6,60})$"
_GO_ADDRESS = r"@(?:tcp[46]?|unix)\("
_GO_USER = r"\w:(?!//|[\"'`]\w+:)"
_URL_SIGNATURE = (
    r"[?&](?:sig|signature|x-amz-signature|x-goog-signature|key|code|jwt)=([\w%+/=-]{20,})"
)
_WEBHOOK = (
    r"(?:hooks\.slack\.com/(?:services|workflows|triggers)/|discord(?:app)?\.com/api/webhooks/"
    r"|open\.feishu\.cn/open-apis/bot/v2/hook/|\.office\.com/webhook(?:b2)?/)([\w/@+-]{20,})"
)
_CREDENTIAL = r"([\w.~+/@%-]{7,}[\w~+/-]=*)"
_BEARER = rf"bearer +{_CREDENTIAL}"
_AUTHORIZATION = rf"authorization[\\\"'\]]*+ ?[:=,][ \\\"']*+(?:[a-z-]{{3,10}} +)?{_CREDENTIAL}"
_COOKIE = r"(?:session(?:_?id)?|sessid|[._]sid)=([\w%.+/=-]{16,})"
_GITLAB_COOKIE = r"_gitlab_session=(\w{16,})"
# The search for a flag stops at the next command, so that no text is read twice.
_CURL_USER = r"curl\s(?:(?!curl\s|\n\n|&&|\| )[\s\S]){0,600}?(?<=\s)(?:-u|--user)[ =]*+"
_CURL = rf"{_CURL_USER}['\"]?[^\s:]{{0,99}}:{ARGUMENT}"
# With no password, the user is the key.
_CURL_KEY = rf"{_CURL_USER}['\"]?([\w.+/=-]{{8,200}}):(?:['\"]{{0,2}}|[xX])(?![!-&(-_a-~])"
_XML = r"<(?:[\w:]{0,30}(?:password|secret|token|api_?key))>([^<\s]{4,})</"


def _found(pattern: str, lower: str, text: str, *, random: bool = False) -> Iterator[Span]:
    found = captured(pattern, text, searched=lower)
    return (span for span in found if not random or looks_random(text[slice(*span)]))


def _url_keys(text: str, lower: str) -> Iterator[Span]:
    """A key in the place of a URL's user, or in its path."""
    found = [*_found(_URL_USER, lower, text)] if "@" in text else []
    for start, end in [*found, *_found(_URL_PATH, lower, text)]:
        if is_scrambled(text[start:end]) or compiled(_HEX_KEY).fullmatch(lower, start, end):
            yield start, end


def _logins_before_hosts(text: str) -> Iterator[Span]:
    """Without a scheme, only the look of the password tells it from a name or a time."""
    for host in compiled(_HOST_AND_PORT).finditer(text):
        end = host.start()
        for span in captured(_LOGIN, text, max(0, end - 120), end):
            value = text[slice(*span)]
            if looks_random(value) and not is_slug(value):
                yield span


def _raw_url_passwords(text: str) -> Iterator[Span]:
    for found in compiled(_RAW_URL_PASSWORD).finditer(text):
        value = found[1]
        is_path = is_slug(value.strip("./"))
        if not is_stand_in(value) and not is_path and looks_like_password(value):
            yield found.span(1)


def _go_passwords(text: str) -> Iterator[Span]:
    """Go's MySQL driver takes ``user:password@tcp(host)``, which has no scheme to search for."""
    done = 0
    for address in compiled(_GO_ADDRESS).finditer(text):
        end = address.start()
        word = compiled(r"\s").split(text[max(done, end - 200) : end])[-1]
        user = compiled(_GO_USER).search(word)
        if user and not is_stand_in(word[user.end() :]):
            yield end - len(word) + user.end(), end
        done = address.end()


def placed(text: str, lower: str) -> Iterator[Span]:
    """The spans of such secrets. ``lower`` is the text in lower case.

    One character is found many times faster than a word, so most tests begin with one.
    """
    if "/" in text:
        if "://" in text:
            if "@" in text:
                yield from _found(_URL_PASSWORD, lower, text)
                yield from _found(_LICENCE_USER, lower, text)
                yield from _raw_url_passwords(text)
            yield from _url_keys(text, lower)
            if "=" in text:
                yield from _found(_URL_SIGNATURE, lower, text, random=True)
        if "hook" in lower and ("slack" in lower or "/webhook" in lower or "/hook/" in lower):
            yield from _found(_WEBHOOK, lower, text)
        if "<" in text:
            yield from _found(_XML, lower, text)
    if "@" in text:
        yield from _go_passwords(text)
        yield from _found(_ORACLE, lower, text)
        yield from _logins_before_hosts(text)
    if "=" in text:
        if "cookie" in lower:
            yield from _found(_COOKIE, lower, text, random=True)
        yield from _found(_GITLAB_COOKIE, lower, text)
    if "-" in text and compiled(r"-(?<=\s-)(?:u|-user)").search(text):
        yield from _found(_CURL_KEY, text, text, random=True)
        yield from _found(_CURL, text, text)
    if "bearer " in lower:
        yield from _found(_BEARER, lower, text, random=True)
    if "z" in lower and "authorization" in lower:
        yield from _found(_AUTHORIZATION, lower, text, random=True)


_EDGE = r"-----(BEGIN|END) ?[A-Z0-9 _-]{0,100}?PRIVATE KEY(?: BLOCK)?-----"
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


#: How the keys of PKCS #1, #8 and #12, of SEC 1 and of OpenSSH begin, and armour that is encoded.
_KEY_START = (
    r"MII[A-Za-z0-9+/]{2}[AQgw]IB(?:AAK[BC]|ADAN|AzCC)|MHcCAQEEI|MIGkAgEBBD|MIGHAgEAMB|MC4CAQAwBQ"
    r"|b3BlbnNzaC1rZXktdjE|LS0tLS1CRUdJTiB(?:QUklWQVRF|SU0EgUFJJVkFUR|FQyBQUklWQVRF|PUEVOU1NIIFBS)"
)
_SHORTEST_KEY = 60


def bare_key(text: str, run: Span) -> Iterator[Span]:
    """A private key without its armour."""
    start, end = run
    while end - start >= _SHORTEST_KEY and (found := compiled(_KEY_START).search(text, start, end)):
        body = compiled(_BODY).match(text, found.start(), found.start() + _LONGEST_BLOCK)
        start = body.end() if body else found.end()
        yield found.start(), start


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


_KIND = r"kind: *+[\"']?Secret\b"
_DOCUMENT = r"(?:(?!---)[^\n]*+\n?)++"
_DATA = r"(?m)^( *+)(?:data|stringData): *+\r?((?:\n\1 [^\n]*+)++)"
_ENTRY = r"(?m)^( ++)[\w.-]++: *+(?:[|>][-+]?\r?\n\1 ++(.++(?:\n\1 .*+)*+)|[\"']?([^\s\"']{4,}+))"


def manifest_secrets(text: str) -> Iterator[Span]:
    if not compiled(_KIND).search(text):
        return
    # A ConfigMap in the same file has data too.
    for document in compiled(_DOCUMENT).finditer(text):
        if not compiled(_KIND).search(document[0]):
            continue
        for data in compiled(_DATA).finditer(text, *document.span()):
            for entry in compiled(_ENTRY).finditer(text, *data.span(2)):
                group = 2 if entry[2] else 3
                if not is_stand_in(entry[group]):
                    yield entry.span(group)

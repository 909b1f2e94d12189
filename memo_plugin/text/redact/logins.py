"""Passwords that stand by position or after a bare keyword: in SQL, in configuration files and in
the calls of drivers.
"""

from collections.abc import Iterator, Set

from memo_plugin.text.redact.values import (
    PLACEHOLDER,
    Span,
    captured,
    compiled,
    is_expression,
    is_slug,
    is_stand_in,
    is_talk,
    looks_like_password,
)

# The quotes may be escaped for the shell or for a string around the statement.
_LITERAL = (
    r"(?:'\\''|'\"'\"')([^'\n]{3,200})'|\\+['\"]([^'\"\\\n]{3,200})\\+['\"]"
    r"|[nNeE]?'((?:[^'\n]|''(?=[^\s;\"])){3,200}+)'|\"([^\"\n]{3,200})\"|\$\$([^\n]{3,200}?)\$\$"
)
_SQL = (
    r"(?:(?i:\b(?:create|alter)\s++(?:role|user|login|group|server|database))\b"
    r"(?:(?!(?i:create|alter|password))[^;]){0,200}+(?i:password)"
    r"|(?i:\b(?:with|encrypted|login)\s++password)|\bPASSWORD"
    r"|(?i:\bidentified\s++(?:(?:with|via)\s++\S{1,40}+\s++)?(?:by|using)(?:\s++password)?)"
    r"|(?i:\bset\s++password\s++for\s++\S{1,99}+\s*+=(?:\s*+password)?)"
    rf"|\bPASSWORD\s*+=\s*+PASSWORD|(?i:\bpragma\s++(?:re)?key))[\s=(]{{1,9}}+(?:{_LITERAL})"
)
# Oracle needs no quotes. In prose, things are identified by all sorts of words.
_BARE_SQL = (
    r"(?i)\b(?:user|to|link)\s++\S{1,60}+\s++identified\s++by\s++"
    r"([a-z][\w$#]{2,99}+)(?=\s*+;|\s++(?:default|quota|account|replace|container|using)\b)"
    r"|\b(?:create|alter)\s++user\s++\S{1,60}+\s++identified\s++by\s++"
    r"(?!password|values|random)([a-z][^\s;'\"`\u3000-\uffef]{2,99}+)"
)
#: Those two are slow, so one of these must be found first.
_SQL_SIGNS = {
    "password": r"password(?:[\s=(]{1,9}+[ne]?[\\'\"$]|\s++for\s++\S++\s*+=)",
    "identified": r"identified\s++(?:by|with|via)\s",
    "pragma": r"pragma\s++(?:re)?key",
}
_INSERT = r"(?ai)\binsert\s++into\s++[^\s(]{1,99}+\s*+\(([^()]{1,999}+)\)\s*+values\s*+"
_PASSWORD_COLUMN = r"(?i)\W*(?:\w*_)?(?:password|passwd|pwd|pass)\W*"

_TO_SPACE = r"['\"]?((?<=\")[^\"\n]{3,200}(?=\")|[^\s'\"`\u3000-\uffef]{3,200}+)"
_ENDS = r"['\"]?(?=[ \t]*+(?:[\r\n#]|$))"
_LINE = r"(?m)^[ \t]*+"
#: For each word, the setting that it is part of.
_SETTINGS = {
    "requirepass": rf"requirepass ++{_TO_SPACE}",
    "--requirepass": rf"--requirepass(?:\", ?| ++){_TO_SPACE}",
    "masterauth": rf"masterauth ++{_TO_SPACE}",
    "auth-pass": rf"auth-pass ++\S++ ++{_TO_SPACE}",
    "auth_pass": rf"auth_pass ++{_TO_SPACE}",
    "rootpw": rf"rootpw[ \t]++(?:--plaintext )?{_TO_SPACE}",
    "bindpw": rf"bindpw[ \t]++{_TO_SPACE}",
    "insecure-password": rf"insecure-password ++{_TO_SPACE}",
    "stats": rf"stats auth [^\s:]++:{_TO_SPACE}",
    "psk": rf"psk={_TO_SPACE}",
    "wpa-psk": rf"wpa-psk ++{_TO_SPACE}",
    "presharedkey": r"presharedkey ?= ?([a-z0-9+/]{43}=)",
    "neo4j_auth": rf"neo4j_auth[=:] ?['\"]?\w++/{_TO_SPACE}",
    "setuser": r"setuser (?:(?!setuser)[^\n>]){1,200}+(?<=[ '\"])>([^\s'\"`]{3,200})",
    "sp_addlogin": r"sp_addlogin n?'[^']{1,99}+', ?n?'([^'\n]{3,200})'",
    "gen_salt": r"crypt\('([^'\n]{3,200})', ?gen_salt",
    "enable": rf"enable(?<![^\n#]enable) (?:secret|password) (?:\d )?{_TO_SPACE}{_ENDS}",
    # A .netrc may have a line for each field.
    "machine": rf"machine \S++\s++login \S++\s++password {_TO_SPACE}",
}
# These are prose too, unless the value looks like a password.
_DOUBTFUL_SETTINGS = {
    "password": (
        rf"{_LINE}(?:username \S++ (?:privilege \d++ )?)?password[ \t]++(?:\d )?{_TO_SPACE}{_ENDS}"
    ),
    "auth": rf"{_LINE}(?:\S{{1,40}}> )?auth (?:\w++ (?=\S))?{_TO_SPACE}{_ENDS}",
}
_PHRASES = {
    "password": rf"password (?:for|of|to) (?:[\w@.'-]{{1,40}}+ ){{1,4}}?is:? `?{_TO_SPACE}",
    # SQL*Plus.
    "connect": r"connect [\w$#]{1,40}+/([^\s'\"`/@;]{3,99}+)(?!/)",
    "conn": r"conn [\w$#]{1,40}+/([^\s'\"`/@;]{3,99}+)(?!/)",
    # A user in Redis's list of access rights.
    "user": r"user \S{1,60}+ on (?:[~&+]\S{0,60}+ ){0,9}+>([^\s'\"`]{3,200}+)",
}
_LAST_WORDS = r"(?:[ \t]++\S{1,200}+){1,2}[ \t]*+(?:[\r\n#]|$)"
_LOGIN_WORDS = (
    "auth",
    "--auth",
    "basic_auth",
    "creds",
    "credentials",
    "login",
    "curlopt_userpwd",
    "btoa",
)
_LOGIN_PAIR = (
    r"['\"]?(?: ?[=:,(] ?| are | )['\"`]?"
    r"[\w.@-]{2,60}+(?::| / )([^\s'\"`:/\u3000-\uffef]{6,99}+)(?![:/])"
)
_PGPASS = (
    r"(?<![^\s'\"`\u2e80-\uffef])(?:[\w./-]{1,99}+|\*):(?:\d{4,5}|\*):(?:[A-Za-z][\w-]{0,62}+|\*)"
    r":(?:[A-Za-z][\w.@-]{0,62}+|\*):([^\s'\"`\u3000-\uffef]{3,200}+)"
)
_PGPASS_MIDDLE = r":(?:\d{4,5}|\*):[A-Za-z*]"
# Postfix's sasl_passwd.
_RELAY = r"\]:(?:25|465|587|2525)[ \t]++[^\s:]{1,99}+:([^\s'\"`\u3000-\uffef]{3,200}+)"

_SECOND = (
    "httpbasicauth httpdigestauth httpproxyauth httpntlmauth basicauth digestauth basic_auth "
    "setbasicauth withbasicauth networkcredential usernamepasswordcredentials plaincredentials "
    "passwordauthentication plaintextauthprovider username_pw_set simple_bind_s userpassword "
    "basicawscredentials oci_connect withcredentials setcredentials"
)
_THIRD = (
    "getconnection pdo mysqli mysqli_connect mysql_connect sequelize ftp_login ldap_bind "
    "plainauth createcredential createscramsha256credential drivermanagerdatasource"
)
#: For each function, in lower case, which of its arguments is the password, from 1.
_CALLS = dict.fromkeys(_SECOND.split(), (2,)) | dict.fromkeys(_THIRD.split(), (3,))
#: These names have other uses, so the argument must look like a password.
_DOUBTFUL_CALLS = {
    **dict.fromkeys(("login", "authenticate", "basic", "credentials", "signin", "begin"), (2,)),
    "auth": (1, 2),
    "password": (1,),
    "connect": (2, 3, 4),
    "connection": (3,),
    "http_auth": (2,),
    "ftp": (3,),
    "ftp_tls": (3,),
}
_CALLED = frozenset((*_CALLS, *_DOUBTFUL_CALLS))
_STRING = r"\"(?:\\.|[^\"\\\n]){0,400}+\"|'(?:\\.|[^'\\\n]){0,400}+'"
_ITEM = rf"\s*+((?:{_STRING}|\([^()\n]{{0,99}}+\)|[^,()\[\]'\"\n]){{0,400}}+)\s*+[,)\]]"
_QUOTED = r"[bNu@]?\\?(['\"])(.{3,}?)\\?\1(?:\.toCharArray\(\))?\s*"
_OPENS = r"\(|(?<=auth)['\"]? ?(?:=>?|:) ?[(\[]"
#: No more of a table's columns are looked at.
_MOST_ITEMS = 40


def _items(text: str, at: int, most: int) -> tuple[list[Span | None], int]:
    """The strings of the list at ``at``, with ``None`` for its other items, and where it ends."""
    strings: list[Span | None] = []
    while len(strings) < most and (item := compiled(_ITEM).match(text, at)):
        quoted = compiled(_QUOTED).fullmatch(text, *item.span(1))
        strings.append(quoted.span(2) if quoted and not is_stand_in(quoted[2]) else None)
        at = item.end()
        if text[at - 1] != ",":
            break
    return strings, at


def _inserted(text: str) -> Iterator[Span]:
    for insert in compiled(_INSERT).finditer(text):
        columns, at = insert[1].split(","), insert.end()
        wanted = [bool(compiled(_PASSWORD_COLUMN).fullmatch(name)) for name in columns]
        while any(wanted) and (row := compiled(r"\s*+,?\s*+\(").match(text, at)):
            values, at = _items(text, row.end(), _MOST_ITEMS)
            yield from (one for one, want in zip(values, wanted, strict=False) if one and want)


def _is_password(value: str) -> bool:
    """Where a name, an address or code may stand as well."""
    other = is_slug(value) or is_expression(value) or compiled(r".*(?:://|@\w+\.|\s)").match(value)
    return looks_like_password(value) and not other


def _passed(text: str, lower: str, name: str) -> Iterator[Span]:
    places = _CALLS.get(name) or _DOUBTFUL_CALLS[name]
    for call in compiled(rf"(?a){name}(?<!\w{name})(?:{_OPENS})").finditer(lower):
        strings, end = _items(text, call.end(), max(places))
        if len(places) > 1 and PLACEHOLDER in text[call.end() : end]:
            continue  # what is left is the user
        is_pair = name == "auth" and call[0] != "auth(" and call[0].endswith("(")
        # Of a user and a password, the password comes last.
        for span in [strings[at - 1] for at in places if at <= len(strings)][::-1]:
            sure = name in _CALLS or (is_pair and strings[1:] == [span])
            if span and (sure or _is_password(text[slice(*span)])):
                yield span
                break


def _doubtful(text: str, lower: str, words: Set[str]) -> Iterator[Span]:
    for word in words:
        if word in _LOGIN_WORDS:
            yield from captured(word + _LOGIN_PAIR, text, searched=lower)
        if word in _PHRASES:
            yield from captured(_PHRASES[word], text, searched=lower)
        # Trying every line for its start is slow, so a quick test of its end comes first.
        if word in _DOUBTFUL_SETTINGS and compiled(word + _LAST_WORDS).search(lower):
            yield from captured(_DOUBTFUL_SETTINGS[word], text, searched=lower)


#: A text with none of these words holds none of these passwords, but for those of ``in_rows``.
KEYWORDS = frozenset(
    (
        *_CALLED,
        *_SETTINGS,
        *_DOUBTFUL_SETTINGS,
        *_PHRASES,
        *_LOGIN_WORDS,
        *_SQL_SIGNS,
        "insert",
        "values",
    )
)


#: A password stands no further than this from the words that show a statement to be about one.
_STATEMENT_CHARS = 4000


def in_logins(text: str, lower: str, words: Set[str]) -> Iterator[Span]:
    signs = (compiled(_SQL_SIGNS[word]).finditer(lower) for word in _SQL_SIGNS if word in words)
    if places := [found.start() for each in signs for found in each]:
        start, end = max(0, min(places) - _STATEMENT_CHARS), max(places) + _STATEMENT_CHARS
        yield from captured(_SQL, text, start, end)
        yield from captured(_BARE_SQL, text, start, end)
    if "insert" in words and "values" in words:
        yield from _inserted(text)
    for word in filter(_SETTINGS.__contains__, words):
        found = captured(_SETTINGS[word], text, searched=lower)
        yield from (span for span in found if not is_talk(text[slice(*span)]))
    yield from (span for span in _doubtful(text, lower, words) if _is_password(text[slice(*span)]))
    if "'" in text or '"' in text:
        for name in words & _CALLED:
            yield from _passed(text, lower, name)


def in_rows(text: str) -> Iterator[Span]:
    """In files whose fields have no names."""
    if compiled(_PGPASS_MIDDLE).search(text):
        yield from captured(_PGPASS, text)
    if "]" in text and "]:" in text:
        yield from captured(_RELAY, text)

"""Passwords on a command line: after a short flag, by position, or piped into a program."""

from collections.abc import Iterator, Set

from memo_plugin.text.redact.values import Span, captured, compiled, is_slug, is_talk, looks_random

_QUOTE = r"\\?['\"]"
#: One word of the shell, whose group is the word without its quotes.
ARGUMENT = (
    rf"(?:\$?{_QUOTE})?((?<=')[^'\n]{{3,200}}(?=')|(?<=\\\")[^\"\n]{{3,200}}(?=\\\")"
    r"|(?<=\")(?:\\.|[^\"\n\\]){3,200}(?=\")"
    # A quote or a semicolon with more of the word after it is part of the password.
    r"|(?!-)(?:[^\s;'\"`\u3000-\u303f\uff00-\uffef]|[;'\"`](?=[\w!#$%*+=@^~-])){3,200})"
)
_WORD = r"(?:'[^'\n]{0,400}+'|\"[^\"\n]{0,400}+\"|[^\s;|&`]){1,400}+"
#: A program's arguments, up to the end of its command.
_ARGUMENTS = rf"(?:[ \t]++{_WORD}){{1,60}}+"
_NAME = r"[^\s:%,/'\"]{1,99}+"


def _flag(flags: str) -> str:
    """The value may touch its flag."""
    return rf"\s(?:{flags})[ =]*+{ARGUMENT}"


def _after(words: str) -> str:
    return rf"\s(?:{words}) ++{ARGUMENT}"


def _pair(flags: str, between: str) -> str:
    """A user and the password in one word, where a quote may open either."""
    return rf"\s(?:{flags})[ =]*+(?:{_QUOTE})?[^\s{between}'\"]{{0,99}}+{between}{ARGUMENT}"


_UNLIKE_A_WORD = rf"(?=\S{{0,99}}[\d!@#%]){ARGUMENT}"
_TOUCHING = rf"\s-h?p{ARGUMENT}"
#: Where programs take a password. Flags differ by case: to mysql, -P is a port.
_PLACES = {
    "mysql mysqladmin mysqldump mysqlimport mysqlcheck mysqlshow mysqlslap mysqlpump mysqlbinlog "
    "mysqlsh mysql_upgrade mariadb mariadb-admin mariadb-dump mariadb-check mariadb-import "
    "mariabackup xtrabackup 7z 7za 7zr 7zz rar unrar": _TOUCHING,
    "mysqladmin nmcli": _after("password|wifi-sec.psk"),
    "mongo mongosh mongodump mongorestore mongoexport mongoimport mongostat mongotop mongofiles "
    "cqlsh cypher-shell beeline rabbitmqadmin couchbase-cli cbq hdbsql isql-fb mycli mydumper "
    "myloader influx iotdb taos rdesktop ncftp ncftpget ncftpput psexec evil-winrm twine useradd "
    "usermod jmxterm": _flag("-p(?!assword|ort|recision|ath)"),
    "docker podman nerdctl buildah skopeo helm oras crane az oc cf fly": (
        rf"\slogin(?= )(?:(?! login ).){{0,200}}?{_flag('-p')}"
    ),
    "sshpass": rf"(?<=sshpass)(?: ++-v)?{_flag('-p')}",
    "sqlcmd bcp osql isql tsql freebcp sqsh mssql-cli ipmitool mosquitto_pub mosquitto_sub "
    "mosquitto_rr mqttx ssh-keygen": _flag("-P"),
    "zip unzip": _flag("-[a-z0-9]{0,3}P"),
    "redis-cli redis-benchmark valkey-cli valkey-benchmark keydb-cli": (
        rf"{_flag('-a|--pass(?= )')}|{_after(f'(?i:auth)(?: {_NAME}(?= [^ >|&-]))?')}"
    ),
    "ldapsearch ldapadd ldapmodify ldapdelete ldappasswd ldapwhoami ldapcompare ldapmodrdn vsql": (
        _flag("-x?w")
    ),
    "ldappasswd slappasswd": _after("-[sa]"),
    "ssh-keygen": _flag("-N"),
    "plink pscp psftp putty nodetool": _after("-pw"),
    "snmpwalk snmpget snmpset snmpbulkwalk": _after("-[AX]"),
    "swaks sendemail": _after("-ap|-xp"),
    "nuget": _after("-k|(?i:-apikey|setapikey)"),
    "openssl": _after(f"-[kK]|passwd(?: -salt {_WORD}| -\\w++){{0,9}}+"),
    "openssl osslsigncode apksigner": rf"[ ='\"]pass:{ARGUMENT}",
    "security": (
        rf"\s(?:add-\w+-password|\w+-keychain|import|set-key-partition-list)(?= )"
        rf"(?:(?! security ).){{0,200}}?(?:{_after('-[wpP]')})"
    ),
    "xfreerdp xfreerdp3 wlfreerdp cmdkey wmic sqlpackage": (
        rf"\s/(?i:[st]?p|pass|(?:source|target)?password):{ARGUMENT}"
    ),
    "signtool schtasks": _after("(?i:/r?p)"),
    "curl": _pair("-U|--proxy-user|-[sSLkfiv]{1,5}u", ":"),
    "http https xh": _pair("-a(?= )|--auth", ":"),
    "etcdctl kubectl ab": _pair("--user|-A(?= )", ":"),
    "lftp": _pair("-u", ","),
    "smbclient smbget smbcacls rpcclient winexe samba-tool net": _pair("-U|--user(?:name)?", "%"),
    "net": (
        rf"(?<=net) user {_WORD} (?!/)(?=\S{{0,99}}[\d!@#%]|\S{{1,99}}+ /){ARGUMENT}"
        rf"|(?<=net) use(?: \S{{1,2}})? \\\\{_WORD}(?: /{_WORD})*+ {ARGUMENT}"
    ),
    "sqlplus sqlldr rman expdp impdp dgmgrl sqlcl": (
        r"[ ='\"][A-Za-z][\w$#]{0,40}+/(?:\\?\"([^\"\\\s]{3,99})|([^\s'\"`/]{3,99})(?=@)"
        r"|([^\s'\"`/@.]{3,99}+)(?![/.]))"
    ),
    "exp imp": r"[ =][A-Za-z]\w{0,40}+/([^\s'\"`/]{3,99})@\w",
    "isql": rf"(?<=isql)(?: -v)? \w++ \w++ {_UNLIKE_A_WORD}",
    "smbclient": rf"(?<=smbclient) //{_WORD} {_UNLIKE_A_WORD}",
    "mkpasswd": rf"(?<=mkpasswd)(?: -[mSR] {_WORD}| -{_WORD})*+ {_UNLIKE_A_WORD}",
    "neo4j-admin grafana-cli grafana": _after("set-initial-password|reset-admin-password"),
    "aws": _after("set aws_secret_access_key|set aws_session_token"),
    "pdftk": _after("(?:input|user|owner)_pw"),
    "db2": _after(rf"(?i:user) {_WORD} (?i:using)"),
    "htpasswd": (
        rf"(?= (?:-\w++ (?:\d++ )?){{0,4}}?-\w*b)(?<=htpasswd)(?: -\w++(?: \d++(?= ))?)++"
        rf"(?: (?!>){_WORD}){{1,2}} (?!\d?>){ARGUMENT}"
    ),
    "mosquitto_passwd": _after(rf"-c?bc?(?: -c)? {_WORD} {_WORD}"),
    "rabbitmqctl": _after(rf"(?:add_user|change_password|authenticate_user) {_WORD}"),
    "wpa_passphrase": rf"(?<=wpa_passphrase){_after(_WORD)}",
    "mc": _after(rf"(?:alias set|config host add) {_WORD} {_WORD} {_WORD}"),
    "vault": _after(r"operator unseal|login(?= \S*\d)"),
    "gh": _after(rf"secret set {_WORD} (?:-b|--body)"),
    "convertto-securestring": rf"(?:\s-(?i:string)|(?<=[Ss]tring)|-Force) (?={_QUOTE}){ARGUMENT}",
}
_BY_PROGRAM: dict[str, list[str]] = {}
for _programs, _place in _PLACES.items():
    for _program in _programs.split():
        _BY_PROGRAM.setdefault(_program, []).append(_place)

#: Programs that read a password from their input, and those that read ``user:password``.
_READERS = (
    r"sudo(?: -u \S++| -\w++){0,5}? -[a-zA-Z]{0,3}S[a-z]{0,3}\b"
    r"|su |kinit|(?:smb|vnc)?passwd\b|cryptsetup"
    r"|[^|;&\n]{1,200}? --(?:password-stdin|with-token|passphrase-fd)"
)
_ECHO = r"\b(?:echo(?: -[ne]{1,2})?|printf(?: ['\"]?%s(?:\\n)?['\"]?)?) "
_PIPE = r"\\?['\"]? ?\| ?"
_PAIR = r"['\"]?[\w.-]{1,40}+:([^\s]{3,200}?)"
_FED = (
    rf"{_ECHO}(?:{_QUOTE})?((?<=['\"])[^'\"\n]{{3,200}}?|[^\s|'\"]{{3,200}}){_PIPE}"
    rf"(?:sudo )?(?:{_READERS})"
    rf"|{_ECHO}{_PAIR}{_PIPE}(?:sudo (?:-S )?)?(?:chpasswd|base64)"
)
_HERE = rf"(?:\bsudo -S|\b(?:kinit|cryptsetup)|--password-stdin)[^|;&\n<]{{0,200}}+<<< ?{ARGUMENT}"
_HERE_PAIR = rf"chpasswd <<< ?{_PAIR}(?=['\"`]?(?:\s|$))"
_FEEDS = (
    *("sudo", "su", "kinit", "passwd", "smbpasswd", "vncpasswd", "chpasswd", "cryptsetup"),
    *("--password-stdin", "--with-token", "--passphrase-fd", "base64"),
)

# Java's tools and PowerShell spell long flags with one dash.
_ONE_DASH = (
    r"-(?<=\s-)(?i:-?(?:src|dest)?(?:store|key)pass|[a-z]{0,20}pass(?:word|wd|phrase)|pwd)"
    rf" ++{ARGUMENT}"
)
# Whatever the program, this is a login.
_USER_AND_PASSWORD = rf"\s-[uU] ?{_NAME} -[pP] {ARGUMENT}"
#: A text with none of these words runs no such program.
PROGRAMS = frozenset((*_BY_PROGRAM, *_FEEDS, "-p"))


def _commands(text: str, lower: str, program: str) -> Iterator[Span]:
    """Where the arguments of each run of a program are."""
    at = lower.find(program)
    while at >= 0:
        end = at + len(program)
        if not compiled(r"(?a)[\w-]").match(lower[at - 1 : at]):
            suffix = compiled(r"\.(?:exe|sh|bat)['\"]?").match(lower, end)
            if found := compiled(_ARGUMENTS).match(text, suffix.end() if suffix else end):
                yield found.span()
                end = found.end()
        at = lower.find(program, end)


def _candidates(text: str, lower: str, words: Set[str]) -> Iterator[Span]:
    for program in filter(_BY_PROGRAM.__contains__, words):
        # A bare URL is the commonest word of all these, and no command.
        if program.startswith("http") and f"{program} " not in lower:
            continue
        for start, end in _commands(text, lower, program):
            # A password may hold a sign that ends a command.
            word = compiled(r"\S{0,200}+").match(text, end)
            for place in _BY_PROGRAM[program]:
                yield from captured(place, text, start, word.end() if word else end)
    if not words.isdisjoint(_FEEDS):
        yield from captured(_FED, text) if "|" in text else ()
        yield from captured(f"{_HERE}|{_HERE_PAIR}", text) if "<<<" in text else ()
    # To mysql, the word after -p is a database.
    if "-p" in words and "-u" in lower and "mysql" not in lower and "mariadb" not in lower:
        for start, end in captured(_USER_AND_PASSWORD, text):
            value = text[start:end]
            if looks_random(value) and not is_slug(value) and not compiled(r"\d+[:.]").match(value):
                yield start, end


def given_to_clients(text: str, lower: str, words: Set[str]) -> Iterator[Span]:
    return (span for span in _candidates(text, lower, words) if not is_talk(text[slice(*span)]))


def after_one_dash(text: str) -> Iterator[Span]:
    return (span for span in captured(_ONE_DASH, text) if not is_talk(text[slice(*span)]))

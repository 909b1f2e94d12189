"""Random passwords with punctuation, each written into an assignment as its language asks."""

import json
import shlex
import string
from collections.abc import Callable, Iterator
from random import Random
from xml.sax.saxutils import escape

from bench.redaction.dummies import Dummy
from bench.redaction.providers import ALNUM

_LETTERS = "äöüßéèñçøåłžşğЖдяλπ密码한"


def _json(password: str) -> str:
    return json.dumps(password, ensure_ascii=False)[1:-1]


def _shell(password: str) -> str:
    return shlex.quote(f" {password}")[2:-1]


def _single_quoted(password: str) -> str:
    return password.replace("\\", "\\\\").replace("'", "\\'")


#: Where the password stands, at ``§``, and how it is escaped there.
FORMS: dict[str, tuple[str, Callable[[str], str]]] = {
    "env": ("DB_HOST=db\nDB_PASSWORD=§\nDB_PORT=5432", str),
    "env, affixed": ("DB_PASSWORD_BILLING=§", str),
    "shell": ("export PGPASSWORD='§' && psql", _shell),
    "shell, double quotes": ('SMTP_PASS="§" ./send', _json),
    "flag": ("deploy --password=§ --verbose", str),
    "JSON": ('{"user":"app","password":"§","port":5432}', _json),
    "JSON in JSON": ('"{\\"password\\": \\"§\\"}"', lambda password: _json(_json(password))),
    "YAML": ("db:\n  password: §\n  port: 5432", str),
    "YAML, quoted": ("db:\n  password: '§'\n", lambda password: password.replace("'", "''")),
    "TOML": ('[db]\npassword = "§"\n', _json),
    "INI": ("[db]\npassword = §\n", str),
    "Python": ("connect(user='app', password='§', port=5432)", _single_quoted),
    "JavaScript": ('const dbPassword = "§";', _json),
    "XML": ('<add key="Password" value="§" />', lambda text: escape(text, {'"': "&quot;"})),
    "connection string": ("Server=db;User Id=app;Password=§;Encrypt=true", str),
    "URL": ("DATABASE_URL=postgres://app:§@db.example.com:5432/shop", str),
}


def _password(random: Random) -> str:
    """8 to 32 characters, with at least one sign. One in four may hold letters beyond ASCII."""
    alphabet = ALNUM + string.punctuation + (_LETTERS if random.random() < 0.25 else "")
    characters = random.choices(alphabet, k=random.randint(7, 31))
    characters.insert(random.randint(0, len(characters)), random.choice(string.punctuation))
    return "".join(characters)


def passwords(seed: int, each: int) -> Iterator[Dummy]:
    random = Random(seed)
    for kind, (place, escaped) in FORMS.items():
        before, after = place.split("§")
        for _ in range(each):
            yield Dummy(kind, before, escaped(_password(random)), after)

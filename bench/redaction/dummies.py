"""Dummy secrets, built from pieces so that no scanner finds a key in this repository."""

import json
import string
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

from bench.redaction.logins import LOGINS
from bench.redaction.providers import ALNUM, BASE64, HEX, KEYS, NAMED, UPPER, UUID, Piece

_PASSWORD = ((string.ascii_letters, 5), (string.digits, 2), ("!#%*@^", 1), (ALNUM, 6))
_TOKEN = ((ALNUM, 15), (string.digits, 1), (ALNUM, 16))
_WORD = ((string.ascii_lowercase, 14),)
_PHRASE = (*_WORD, " ", *_WORD, " ", *_WORD)

#: Secrets that only their place gives away, which ``§`` marks.
PLACED: dict[str, tuple[str, tuple[Piece, ...]]] = {
    "database URL": ("postgres://app:§@db.example.com:5432/shop", _PASSWORD),
    "URL without user": ("redis://:§@localhost:6379", _TOKEN),
    "query string": ("https://example.com/v1?access_token=§&page=2", _TOKEN),
    "signed URL": ("https://example.com/a.zip?sv=2024&sig=§&sp=r", _TOKEN),
    "Slack webhook": ("https://hooks.slack.com/services/§", ("T", (UPPER, 8), "/", (ALNUM, 24))),
    "bearer header": ("Authorization: Bearer §", _TOKEN),
    "lower-case header": ("authorization: basic §", (*_TOKEN, "==")),
    "key header": ('curl -H "X-Api-Key: §" example.com', _TOKEN),
    "cookie header": ("Cookie: theme=dark; sessionid=§; lang=en", _TOKEN),
    "curl user": ("curl -u admin:§ example.com", _PASSWORD),
    "mysql flag": ("mysql -u root -p§ shop", _PASSWORD),
    "flag": ("deploy --password § --verbose", _PASSWORD),
    "flag with sign": ("deploy --api-key=§ --verbose", _TOKEN),
    "shell": ("export DB_PASSWORD='§'", _PASSWORD),
    "env": ("AWS_SECRET_ACCESS_KEY=§", ((BASE64, 40),)),
    "env word": ("POSTGRES_PASSWORD=§", _WORD),
    "Dockerfile": ("ENV API_TOKEN §", _TOKEN),
    "JSON": ('{"user": "app", "client_secret": "§"}', _TOKEN),
    "escaped JSON": ('{\\"password\\": \\"§\\"}', _PASSWORD),
    "Docker config": ('{"auths": {"example.com": {"auth": "§"}}}', _TOKEN),
    "YAML": ("\ndb:\n  password: §\n  port: 5432\n", _PASSWORD),
    "YAML phrase": ("\ndb:\n  passphrase: §\n  port: 5432\n", _PHRASE),
    "YAML block": ("\ndb:\n  secret: |\n    §\n  port: 5432\n", _TOKEN),
    "Kubernetes": ("\n- name: DB_PASSWORD\n  value: §\n", _PASSWORD),
    "TOML": ('passphrase = "§"', _PHRASE),
    "INI": ("\n[db]\npassword = §\n", _PASSWORD),
    "XML": ("<password>§</password>", _PASSWORD),
    "npmrc": ("//registry.example.com/:_authToken=§", _TOKEN),
    "connection string": ("AccountName=shop;AccountKey=§;Suffix=net", ((BASE64, 86), "==")),
    "Python": ('client = Client(api_key="§", retries=2)', _TOKEN),
    "Python environ": ('os.environ["SERVICE_TOKEN"] = "§"', _TOKEN),
    "TypeScript": ("const apiKey: string = '§';", _TOKEN),
    "Go": ('token := "§"', _TOKEN),
    "SQL": ("CREATE USER app WITH PASSWORD '§';", _PASSWORD),
    "prose": ("my password is §", _PASSWORD),
    "continued curl": ("curl -s example.com \\\n  --user app:§ \\\n  -o out", _PASSWORD),
    "continued mysql": ("mysqldump shop \\\r\n\t-p§ --quick", _PASSWORD),
    "continued flag": ("deploy --token \\\n    § --verbose", _TOKEN),
    "continued value": ("SIGNING_SECRET=§", (*_TOKEN, "\\\n  ", *_TOKEN)),
    "continued key": ("§", ("ghp_", (ALNUM, 10), "\\\n", (ALNUM, 26))),
    "JSON, line below": ('{"password":\n    "§"}', _WORD),
    "YAML, line below": ("\ndb:\n  password:\n    §\n  port: 5432\n", _PASSWORD),
    "Python, line below": ('PASSWORD = (\n    "§"\n)', _PASSWORD),
    "affixed key": ("API_KEY_MISTRAL=§", ((HEX, 32),)),
    "affixed word": ("REDIS_PASSWORD_RW=§", _WORD),
    "affixed in camel case": ('passwordForReports: "§"', _PASSWORD),
    "UUID as a token": ("DEPLOY_TOKEN_EU=§", UUID),
    "coloured key": ("found\x1b[1;31m§\x1b[m", KEYS["GitLab"]),
    "coloured name": ("\x1b[36mDB_PASSWORD\x1b[0m=\x1b[38;5;208m§\x1b[0m", _PASSWORD),
    "colour inside": ("§", ("AKIA", "\x1b[m\x1b[K", (UPPER, 16))),
    "escaped colour": ('"\\u001b[33mpassword:\\u001b[0m § ok"', _PASSWORD),
    "accents": ("MAIL_PASSWORD=§", ("Grüße", *_WORD, "ñ")),
    "curl key as user": ("curl --user §: example.com", _TOKEN),
    "Go DSN": ('sql.Open("mysql", "app:§@tcp(localhost)/shop")', _PASSWORD),
    "ODBC": ("Driver=x;UID=app;PWD=§;Database=shop", _PASSWORD),
    "PHP": ("define('AUTH_SECRET', '§');", _TOKEN),
    "XML attribute": ('<property name="password" value="§"/>', _PASSWORD),
    "default": ('process.env.DB_PASSWORD || "§"', _PASSWORD),
    "setter": ('source.setPassword("§");', _PASSWORD),
    "registry login": ("docker login -u app -p § example.com", _PASSWORD),
    "netrc": ("machine example.com login app password §", _PASSWORD),
    "setting command": ("npm config set _authToken §", _TOKEN),
    "prompt": ("Enter password [none]: §", _PASSWORD),
    "Teams webhook": ("https://acme.webhook.office.com/webhookb2/§", (*UUID, "@", *UUID, "/x")),
    "GitLab cookie": ("_gitlab_session=§", ((HEX, 32),)),
    "Kubernetes Secret": ("\nkind: Secret\ndata:\n  dsn: §\ntype: Opaque\n", ((BASE64, 24),)),
    "word before": ("the token for the staging box, §", ((ALNUM, 40),)),
    "word after": ("§ is our new secret", ((ALNUM, 40),)),
    "word above": ("Here are the credentials\n\n§\n", ((ALNUM, 40),)),
    "Chinese prose": ("数据库密码是§，别外传", _PASSWORD),
    "key as a URL's user": ("https://§@example.com/shop.git", ((HEX, 40),)),
    "key before a dummy password": ("https://§:x@example.com/a", ((ALNUM, 40),)),
    "key in a path": ("https://example.com/reset-password/§?lang=en", ((ALNUM, 40),)),
    "key without armour": ("§", ("MIIEvQIB", "ADAN", (BASE64, 52), "\n", (BASE64, 64))),
    "YAML with spaces": ("\ndb:\n  password: §\n  port: 5432\n", (*_PASSWORD, " ", *_WORD)),
    "short password": ("DB_PASSWORD=§", ("q", (string.digits, 2))),
    **{place.strip(): (place, _PASSWORD) for place in LOGINS},
}

_BESIDE_NAME = ("{NAME}=§", '"{name}": "§"', "{name}_client := '§'", "{name} login: §")

CONTEXTS = (
    "{}",
    "The walnut job uses {} since Monday.",
    "It printed:\n```\n{}\n```\nWhat now?",
    "请用这个{}，然后重试。",
    "Try `{}` (it worked before)",
)


@dataclass(frozen=True)
class Dummy:
    kind: str
    before: str
    secret: str
    after: str

    @property
    def text(self) -> str:
        return self.before + self.secret + self.after

    def caught_in(self, stored: str) -> bool:
        """All of the secret is gone, and nothing else is."""
        return stored == f"{self.before}[redacted]{self.after}"


def _made(pieces: tuple[Piece, ...], random: Random) -> str:
    return "".join(
        piece if isinstance(piece, str) else "".join(random.choices(piece[0], k=piece[1]))
        for piece in pieces
    )


def _blocks(random: Random) -> Iterator[tuple[str, str, str]]:
    lines = [_made(((BASE64, length),), random) for length in (64, 64, 64, 11)]
    for name in ("RSA PRIVATE KEY", "OPENSSH PRIVATE KEY", "PGP PRIVATE KEY BLOCK"):
        block = "\n".join([f"-----BEGIN {name}-----", *lines, f"-----END {name}-----"])
        yield name.lower(), "§", block
    yield "escaped key block", '{"pem": "§"}', json.dumps(block)[1:-1]
    yield "key block without end", "§\n[cut]", block.rpartition("\n")[0]
    yield "key block without start", "[cut]\n§", block.partition("\n")[2]


def dummies(seed: int) -> Iterator[Dummy]:
    """Every kind in every context, each time with another secret."""
    random = Random(seed)
    for context in CONTEXTS:
        made = [(kind, "§", _made(pieces, random)) for kind, pieces in KEYS.items()]
        made += [(kind, place, _made(pieces, random)) for kind, (place, pieces) in PLACED.items()]
        for name, pieces in NAMED.items():
            place = random.choice(_BESIDE_NAME).format(name=name, NAME=name.upper())
            made.append((f"{name}, by name", place, _made(pieces, random)))
        for kind, place, secret in [*made, *_blocks(random)]:
            before, after = context.format(place).strip().split("§")
            yield Dummy(kind, before, secret, after)

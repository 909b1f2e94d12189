"""Dummy secrets, built from pieces so that no scanner finds a key in this repository."""

import json
import string
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random

ALNUM = string.ascii_letters + string.digits
URL_SAFE, BASE64 = ALNUM + "-_", ALNUM + "+/"
HEX, UPPER = "0123456789abcdef", string.ascii_uppercase + string.digits

#: Literal text, or an alphabet and a length.
Piece = str | tuple[str, int]

#: Secrets that their shape gives away.
KEYS: dict[str, tuple[Piece, ...]] = {
    "OpenAI": ("sk-", (ALNUM, 48)),
    "OpenAI project": ("sk-proj-", (URL_SAFE, 156)),
    "Anthropic": ("sk-ant-api03-", (URL_SAFE, 95)),
    "DeepSeek": ("sk-", (HEX, 32)),
    "OpenRouter": ("sk-or-v1-", (HEX, 64)),
    "Groq": ("gsk_", (ALNUM, 52)),
    "xAI": ("xai-", (ALNUM, 80)),
    "Zhipu": ((HEX, 32), ".", (ALNUM, 16)),
    "Hugging Face": ("hf_", (string.ascii_letters, 34)),
    "Replicate": ("r8_", (ALNUM, 37)),
    "Stripe": ("sk_live_", (ALNUM, 99)),
    "Stripe webhook": ("whsec_", (ALNUM, 32)),
    "GitHub": ("ghp_", (ALNUM, 36)),
    "GitHub fine-grained": ("github_pat_", (ALNUM, 22), "_", (ALNUM, 59)),
    "GitLab": ("glpat-", (URL_SAFE, 20)),
    "AWS key id": ("AKIA", (UPPER, 16)),
    "Alibaba Cloud": ("LTAI", (ALNUM, 20)),
    "Tencent Cloud": ("AKID", (ALNUM, 32)),
    "Google API": ("AIza", (URL_SAFE, 35)),
    "Google OAuth": ("ya29.", (URL_SAFE, 700)),
    "Google client": ("GOCSPX-", (URL_SAFE, 28)),
    "Slack": ("xoxb-", (string.digits, 12), "-", (string.digits, 13), "-", (ALNUM, 24)),
    "npm": ("npm_", (ALNUM, 36)),
    "PyPI": ("pypi-Ag", (URL_SAFE, 170)),
    "Docker Hub": ("dckr_pat_", (URL_SAFE, 27)),
    "SendGrid": ("SG.", (URL_SAFE, 22), ".", (URL_SAFE, 43)),
    "Twilio": ("SK", (HEX, 32)),
    "Mailchimp": ((HEX, 32), "-us14"),
    "Databricks": ("dapi", (HEX, 32)),
    "DigitalOcean": ("dop_v1_", (HEX, 64)),
    "Shopify": ("shpat_", (HEX, 32)),
    "Linear": ("lin_api_", (ALNUM, 40)),
    "Notion": ("ntn_", (ALNUM, 46)),
    "Vault": ("hvs.", (URL_SAFE, 90)),
    "Doppler": ("dp.pt.", (ALNUM, 43)),
    "Tailscale": ("tskey-auth-", (ALNUM, 12), "-", (ALNUM, 32)),
    "age": ("AGE-SECRET-KEY-1", (UPPER, 58)),
    "Telegram": ((string.digits, 10), ":AA", (URL_SAFE, 33)),
    "Discord": ("M", (ALNUM, 25), ".", (URL_SAFE, 6), ".", (URL_SAFE, 38)),
    "JWT": ("eyJ", (URL_SAFE, 33), ".eyJ", (URL_SAFE, 900), ".", (URL_SAFE, 342)),
}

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
    "Chinese prose": ("数据库密码是§，别外传", _PASSWORD),
}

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
        for kind, place, secret in [*made, *_blocks(random)]:
            before, after = context.format(place).strip().split("§")
            yield Dummy(kind, before, secret, after)

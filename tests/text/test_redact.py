from random import Random

import pytest

from bench.redaction.command import missed
from bench.redaction.dummies import dummies
from memo_plugin.text.redact import redact, storable

MADE = [dummy for seed in range(5) for dummy in dummies(seed)]
HARMLESS = [
    "token = settings.token",
    "max_tokens=4096",
    "def login(user: str, password: str) -> None:",
    'api_key=os.environ["X"]',
    "Client(api_key=api_key, token=get_token())",
    "const token = await fetchToken(user);",
    'if password == "": return',
    "export API_TOKEN=$CI_E2E_TOKEN",
    "password: ${{ secrets.DB_PASSWORD }}",
    'API_KEY="your-api-key"',
    'run("API_KEY=" + key + " deploy")',
    "PASSWORD_FILE=/run/secrets/db",
    "PWD=/srv",
    '{"key1": "value1", "key": "colour"}',
    "auth := &http.BasicAuth{Username: user}",
    "--- PASS: TestLogin2 (0.01s)",
    "postgres://app:${PASSWORD}@db/shop",
    "https://example.com:8080/@scope/name",
    "mysql -u root -P3306 -p shop",
    "commit " + "9fceb02d" * 5,
    "id 123e4567-e89b-12d3-a456-426614174000",
    "src/auth/token_refresh_scheduler_v2.py",
    'pem.startswith("-----BEGIN ' + 'PRIVATE KEY-----")',
    "The key is practice, and the secret was patience. Reset the password: open Settings.",
    "Send it as a Bearer authentication header.",
    "密码是必填项，token 过期后重新登录。",
]


@pytest.mark.parametrize("kind", sorted({dummy.kind for dummy in MADE}))
def test_the_secret_goes_and_its_surroundings_stay(kind):
    for dummy in (dummy for dummy in MADE if dummy.kind == kind):
        assert redact(dummy.text) == f"{dummy.before}[redacted]{dummy.after}"


def test_no_secret_survives_an_import(tmp_path):
    assert missed(list(dummies(0)), tmp_path) == []


@pytest.mark.parametrize("text", HARMLESS)
def test_harmless_text_is_left_alone(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a <private>b\nc</private> d", "a [private] d"),
        ("a <PRIVATE>b</Private> c <private>d</private>", "a [private] c [private]"),
        ("a <private>b <private>c</private> d</private> e", "a [private] e"),
        ("a <private>b <private>c</private> d", "a [private]"),
        ("a </private> b", "a </private> b"),
    ],
)
def test_private_spans(text, expected):
    assert redact(text) == expected


def test_own_patterns_spare_marks_and_ignore_empty_matches():
    patterns = [r"ACME-\d+", "x*", "red|priv"]
    once = storable("ACME-12 is <private>b</private>", patterns)
    assert once == "[redacted] is [private]"
    assert storable(once, patterns) == once


def test_odd_characters_shift_nothing():
    assert storable("İİ \ud800 DB_PASSWORD=walnut42 ok") == "İİ ? DB_PASSWORD=[redacted] ok"


def test_redacting_twice_changes_nothing():
    random = Random(0)
    glue = ["", " ", "\n", '"', "'", "=", ":", "\\", "@", "token=", "<private>", "</private>"]
    texts = [dummy.text for dummy in MADE] + HARMLESS * 20
    for _ in range(3000):
        parts = (text[: random.randint(1, 150)] for text in random.sample(texts, 4))
        once = redact("".join(part + random.choice(glue) for part in parts))
        assert redact(once) == once


@pytest.mark.parametrize("unit", ["token=", "a", "://", "eyJ-", "-----BEGIN " + "PRIVATE KEY-----"])
def test_a_secret_is_found_after_a_megabyte_of_near_misses(unit):
    text = unit * (1_000_000 // len(unit)) + "\nDB_PASSWORD=walnut42"
    assert redact(text).endswith("\nDB_PASSWORD=[redacted]")

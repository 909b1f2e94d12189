from random import Random
from time import process_time

import pytest

from bench.redaction.command import missed
from bench.redaction.dummies import dummies
from bench.redaction.passwords import passwords
from memo_plugin.text.redact import redact, sanitize

HASH = "3e7a91c4" + "b05d8f26" * 4
ID = "7d0c52be-41af-4c93-a8e1-" + "5f3b96d20c7a"
RANDOM = "q7Jz2Rw9" + "Lp4Hd8Yc" + "3Nv6Bt1M"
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
    "TOKEN_URL=auth.example.com/v2/token",
    f"key_id={RANDOM}",
    "password_min_length = 1024",
    'SECRET_NAME_PROD="shop-db-2"',
    'token_model = "gpt-4o-mini"',
    "API_KEY_HEADER=X-Api-Key2",
    "token = tokens[i+1]",
    "password = b64decode(row[2])",
    "token := &oauth2.Token{",
    "private_key = Ed25519PrivateKey(",
    'secret = f"{user}:{salt2}"',
    "DB_PASSWORD=settings.db_password",
    "DB_PASSWORD=\nDB_HOST=db01.internal",
    "password:\n  type: string",
    'class Password:\n    """Holds one."""',
    'fields = ["password", "address2"]',
    "if token==other2: pass",
    "token_test.go:41: got 401, want 200",
    "FAILED tests/test_token.py::test_refresh_2 - KeyError: 'token'",
    "\x1b[31mtoken\x1b[0m = \x1b[1msettings.token\x1b[0m",
    "docker run \\\n  -e DB_PASSWORD=$DB_PASSWORD \\\n  -p 8080:80 shop",
    f"The token bug was fixed in {HASH}.",
    f"The secret belongs to tenant {ID}.",
    f"key file, sha256: {RANDOM}",
    f'"name": "token", "integrity": "sha512-{RANDOM}=="',
    f"public key: {RANDOM}",
    f"auth failed for request req_{RANDOM}",
    f"The upload is called {RANDOM}.",
    f"Get a key at https://example.com/d/{RANDOM}",
    "The token test is TestOAuth2TokenRefreshAfter401Response.",
    f"sentry_release = {HASH}",
    f"datadog commit: {HASH}",
    f"HEROKU_APP_ID={ID}",
    "discord_channel_id = 812345678901234567",
    "kind: Secret\n---\nkind: ConfigMap\ndata:\n  region: eu-west-1",
    '{"token":null,"expires":3600,"secret":{"kind":"v2"}}',
    "connect(token=token,port=port2)",
    "token: string|null;",
    "Weekly pass: £20.50",
    "http://localhost:3000/users?mail=a1@example.com",
    "redis-cli -h cache -p 6379 -a $REDIS_PASSWORD ping && ls -a docs",
    "Give redis-cli the -a flag, and set requirepass in the file.",
    "mysql -u root -p shop2024",
    "docker run -u 1000 -p 8080:80/tcp mongo:7",
    "docker run --name mongo -p 27017:27017 mongo",
    "docker run --name mysql -p3306:3306 mysql",
    "sshpass -e ssh -p 2222 bob@box",
    "mkdir -p build && zip -r a.zip build",
    "ssh-keygen -t ed25519 -N '' -f id_test",
    "openssl pkcs12 -passin env:SECRET -in a.p12",
    "htpasswd -c /etc/nginx/users bob",
    "echo done | sudo tee /etc/motd",
    "sqlplus / as sysdba @scripts/setup",
    "The exp claim holds the date/time of expiry.",
    "The net user count rose.",
    "ALTER ROLE app PASSWORD NULL;",
    "Each user is identified by email.",
    "INSERT INTO users (name, password) VALUES ('bob', $2);",
    "src/app.py:1024:12:error:undefined",
    "image: node:20-alpine@sha256:abc",
    "npm install @scope/name@1.2.3 shop/cart2go@v1/lib",
    "git clone ssh://git@example.com:2222/shop.git https://firstname.lastname@example.com/a",
    "https://example.com/hooks/use-local-storage-state",
    "requests.get(url, auth=(user, password))",
    'sqlite3.connect("shop2.db")',
    'button.connect("clicked", "on_click2")',
    "Second pass: **+80k** tokens",
    "password reset2fa.md explains it",
]


@pytest.mark.parametrize("kind", sorted({dummy.kind for dummy in MADE}))
def test_the_secret_goes_and_its_surroundings_stay(kind):
    for dummy in (dummy for dummy in MADE if dummy.kind == kind):
        assert redact(dummy.text) == f"{dummy.before}[redacted]{dummy.after}"


def test_no_secret_survives_an_import(tmp_path):
    assert missed(list(dummies(0)), tmp_path) == []


def test_nearly_every_random_password_is_caught():
    made = list(passwords(0, 200))
    assert sum(dummy.caught_in(redact(dummy.text)) for dummy in made) >= 0.99 * len(made)


@pytest.mark.parametrize("password", ["Tiger(2031)!", "a]b}c)d9", "walnut!", "пароль", "it's#4me"])
def test_a_password_that_a_person_chose_goes_whole(password):
    assert redact(f"DB_PASSWORD={password}\nDB_USER=app") == "DB_PASSWORD=[redacted]\nDB_USER=app"


@pytest.mark.parametrize(
    "place",
    [
        *("sqlplus app/§", "redis-cli -a §; ls", "NEO4J_AUTH=neo4j/§", "db:5432:*:app:§"),
        *("ALTER LOGIN sa WITH PASSWORD = N'§'", "auth=('bob', '§')", "echo § | sudo -S ls"),
        *("keytool -storepass § -keypass §", "alter role app\n  login\n  password '§'"),
        "insert into users (name, pwd) values ('al', '§'), ('bo', '§')",
    ],
)
def test_a_password_by_position_goes_though_it_is_a_word(place):
    assert "walnut" not in redact(place.replace("§", "walnut"))


def test_every_piece_of_a_joined_string_goes():
    text = f'token = ("{RANDOM}"\n    "{RANDOM[::-1]}")'
    assert redact(text) == 'token = ("[redacted]"\n    "[redacted]")'


@pytest.mark.parametrize("value", [HASH, ID])
def test_a_hash_or_uuid_goes_when_it_is_assigned_to_a_secret(value):
    assert redact(f"api_token: {value}") == "api_token: [redacted]"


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
    once = sanitize("ACME-12 is <private>b</private>", patterns)
    assert once == "[redacted] is [private]"
    assert sanitize(once, patterns) == once


def test_odd_characters_shift_nothing():
    assert sanitize("İİ \ud800 DB_PASSWORD=walnut42 ok") == "İİ ? DB_PASSWORD=[redacted] ok"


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


HOSTILE = [
    *("pass_", "password='", 'password="a" ', 'password=\\"', "password:\n", "secret: |\n "),
    *("token=(", "password=$a", "key 1aB", "\x1b[0m", "a\\\n", "://a:", "a:@tcp(", "curl -u "),
    *(
        *("mysql ", "redis-cli -h ", "htpasswd -b ", "zip '", "echo a | su", "create user a "),
        *("auth=('", "connect(", "insert into a (password) values (", "a:5432:b:", "a@bb/c "),
        *("docker login ", "security import ", "sqlplus a/", "setuser ", "://a/key/", "MHcCAQEEI"),
        "password=;",
        "heroku=",
        "a1-",
        "A",
        "t1.",
        "pk.a-",
        "sl.",
        "kind: Secret\ndata:\n ",
    ),
]


@pytest.mark.parametrize("unit", HOSTILE)
def test_hostile_text_settles_too(unit):
    once = redact(unit * 300)
    assert redact(once) == once


@pytest.mark.parametrize("unit", HOSTILE)
def test_cost_grows_in_step_with_hostile_text(unit):
    def seconds(size):
        text = unit * (size // len(unit))
        started = process_time()
        redact(text)
        return process_time() - started

    # Eight times the text would take 64 times as long if the cost were quadratic.
    assert seconds(160_000) < 24 * seconds(20_000) + 0.05

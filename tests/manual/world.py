"""A small project with a history, and ways to call Memo in it and to look into its replies."""

import io
import json
import os
import subprocess
from contextlib import redirect_stdout
from datetime import datetime, timedelta
from pathlib import Path
from types import SimpleNamespace

from memo_plugin import Memo
from memo_plugin.cli import main

MAY = datetime(2026, 5, 8, 12).astimezone()
MAY_MS = int(MAY.timestamp() * 1000)
LEDGER = [
    "Which database suits the ledger?",
    "We picked Postgres because it has serializable transactions.",
    "And the backups?",
    "Nightly dumps. " + " ".join(f"Shelf {n} holds a copy." for n in range(60)),
    "Does levy_rate round?",
    "No, levy_rate returns a fraction.",
]
CODE = {
    "tax.py": "def levy_rate():\n    return 0.2\n",
    "cart.py": "from tax import levy_rate\n\n\n"
    "def total(net):\n    return net * levy_rate()\n\n\n"
    "def refund(net):\n    return -net * levy_rate()\n",
    "till.py": "from cart import total\n\n\ndef checkout():\n    return total(5)\n",
    "tests/test_cart.py": "from cart import total\n\n\ndef test_total():\n    assert total(1)\n",
    "eu/fees.py": "def fee():\n    return 'euro'\n",
    "us/fees.py": "def fee():\n    return 'dollar'\n",
    "lookup.py": "def dynamic(module):\n    return getattr(module, 'levy_rate')\n",
}


def has(actual, expected, at="reply"):
    """A dict may have more keys, a list has just these items, and a type stands for any value."""
    if isinstance(expected, type):
        assert isinstance(actual, expected), f"{at} is {actual!r}"
    elif isinstance(expected, dict):
        for key, value in expected.items():
            assert key in actual, f"{at} lacks {key}: {actual!r}"
            has(actual[key], value, f"{at}.{key}")
    elif isinstance(expected, list):
        assert isinstance(actual, list) and len(actual) == len(expected), f"{at} is {actual!r}"
        for number, (one, wanted) in enumerate(zip(actual, expected, strict=True)):
            has(one, wanted, f"{at}[{number}]")
    else:
        assert (type(actual), actual) == (type(expected), expected), f"{at} is {actual!r}"


def each(key, *values):
    return [{key: value} for value in values]


def column(rows, key):
    return [row[key] for row in rows]


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())


def jsonl(path, rows):
    write(path.parent, {path.name: "".join(json.dumps(row) + "\n" for row in rows)})
    return path


def claude_log(session, cwd, text):
    """Leave a session where Claude Code would."""
    row = {"type": "user", "uuid": f"{session}-0", "sessionId": session, "cwd": str(cwd)}
    row |= {"timestamp": datetime.now().astimezone().isoformat()}
    row |= {"message": {"role": "user", "content": text}}
    jsonl(Path.home() / ".claude" / "projects" / "shop" / f"{session}.jsonl", [row])


def furnish(folder, monkeypatch):
    """Enter the repository ``shop``, with two sessions. A third belongs to the folder ``blog``."""
    shop, blog = folder.resolve() / "shop", folder.resolve() / "blog"
    write(shop, CODE)
    blog.mkdir()
    monkeypatch.chdir(shop)
    monkeypatch.delenv("FORCE_COLOR", raising=False)
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    for words in (["init"], ["add", "."], ["commit", "-m", "Open the shop"]):
        subprocess.run([*git, *words], check=True, capture_output=True)
    sessions = [
        ("ledger", "codex", shop, 0, LEDGER),
        ("pool", "dsh", shop, 10, ["Postgres ran out of connection slots.", "Add pgbouncer."]),
        ("theme", "dsh", blog, 20, ["The walnut theme is too dark.", "Lighten it."]),
    ]
    rows = [
        {"session": name, "source": host, "cwd": str(cwd), "title": name.title(), "text": text}
        | {"role": ("user", "assistant")[seq % 2], "id": f"m{seq}"}
        | {"time": (MAY + timedelta(days=days, seconds=seq)).isoformat()}
        for name, host, cwd, days, texts in sessions
        for seq, text in enumerate(texts)
    ]
    with Memo() as memo:
        has(memo.import_sessions(jsonl(folder / "history.jsonl", rows)), {"messages": 10})
    return SimpleNamespace(shop=shop, blog=blog, home=Path(os.environ["MEMO_HOME"]))


def call(tool, cwd=None, **arguments):
    with Memo() as memo:
        return memo.call(f"memo_{tool}", arguments, cwd=cwd)


def note(text, **arguments):
    return call("remember", text=text, **arguments)["note"]["id"]


def found(phrase, **arguments):
    """The sessions that hold a phrase. Quoted, it leaves the ranker no choice."""
    return set(column(call("search", query=f'"{phrase}"', **arguments)["sessions"], "sessionId"))


def printed(*words, status=0):
    """Run a command in this process, and return its standard output."""
    with redirect_stdout(io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)) as out:
        assert main([str(word) for word in words]) == status
    return out.buffer.getvalue().decode()


def run(*words, status=0):
    return json.loads(printed("--json", *words, status=status))

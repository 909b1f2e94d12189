"""Each command line that a page shows, run in a project that has what the pages speak of."""

import json
import os
import re
import shlex
import subprocess
import sys
from functools import cache
from pathlib import Path

import anyio
import pytest
from mcp import Client, StdioServerParameters

from bench.speed.documents import pdf, text_page
from memo_plugin import Memo
from tests.manual import pages
from tests.manual.world import call, note, printed, run, write
from tests.working import HOUR, NOW, Working, git

#: These need a server, a download, data or a host. Their commands and flags are checked here, and
#: the tests of teams, meaning, the page, the picker, the hosts and the benchmarks run them.
UNRUN = re.compile(r"memo (team|meaning on|ui|mcp|demo --ui|open)\b|^memo$|^PYTHON |-m bench ")
#: A command's name alone, or with flags that still lack their value, is a mention.
MENTION = re.compile(r"memo( [a-z]+)?( --erase)?|python -m memo_plugin")
ERROR = "KeyError: no rate for country code"
CART = """from shop.tax import rate


class Cart:
    def total(self, net):
        return net * (1 + rate("fr"))
"""
CODE = {
    "shop/__init__.py": "",
    "shop/tax.py": 'def rate(country):\n    """Sales tax."""\n    return 0.2 if country else 0\n',
    "shop/cart.py": CART,
    "shop/checkout.py": "from shop.cart import Cart\n\ndef checkout():\n"
    "    return Cart().total(5)\n",
    "tests/test_cart.py": "from shop.checkout import checkout\n\ndef test_checkout():\n"
    "    assert checkout()\n",
    "docs/spec.md": "".join(f"# Part {n}\n\nRefunds take {n} days.\n\n" for n in range(1, 5)),
    "traceback.txt": ERROR,
    "task.txt": "Round the VAT rate down",
}
#: Stand-ins for the programs whose output the examples pipe to Memo.
SHELL = f"""set -e
memo() {{ '{sys.executable}' -m memo_plugin "$@"; }}
python() {{ '{sys.executable}' "$@"; }}
pytest() {{ echo '{ERROR}'; }}
make() {{ echo '12 tests passed'; }}
"""


def commands(code):
    """The lines that call Memo or a benchmark, without prompts, comments and the installation."""
    for line in code.splitlines():
        line = re.sub(r"^\$ |^.*&& (?=\.venv/bin/memo )|\s+# .*", "", line).replace(
            ".venv/bin/", ""
        )
        if re.search(r"(^|\| )(memo( |$)|(python|PYTHON -P) -m (bench|memo_plugin))", line):
            yield line


#: The lines of a block run in order in one project. The tutorial's need its plugin.
BLOCKS = {
    f"{page} {number}": lines
    for page in pages.PAGES
    for number, code in enumerate(pages.blocks(page, "sh", "console"), 1)
    if (lines := list(commands(code))) and page != "docs/plugins.md"
}
SPANS = sorted(
    {
        line
        for page in pages.PAGES
        for span in pages.spans(pages.text(page))
        for line in commands(span)
    }
)
EXAMPLES = BLOCKS | {span: [span] for span in SPANS if not MENTION.fullmatch(span)}
RUN = {
    name: kept
    for name, lines in EXAMPLES.items()
    if (kept := [line for line in lines if not UNRUN.search(line)])
}


@pytest.fixture
def shop(tmp_path, home, monkeypatch):
    """Enter the project. Gives the words that stand for the pages' placeholders."""
    root = tmp_path.resolve() / "shop"
    write(root, CODE)
    (root / "manual.pdf").write_bytes(pdf([text_page(["Refunds go back to the card."])]))
    monkeypatch.chdir(root)
    git(root, "init", "-q", "-b", "main")
    git(root, "add", ".")
    git(root, "commit", "-qm", "Open the shop", at=NOW - 100 * HOUR)
    git(root, "checkout", "-qb", "feature/cart")
    log = Working("ledger-store", root)
    log.turn(
        "Why did we pick Postgres for the cart? 为什么选 Postgres？", "It has connection slots."
    )
    log.turn("缓存过期", "Push with --force-with-lease, and then run the integration tests.")
    log.fail("pytest tests/integration", ERROR)
    log.fail("pytest tests", "AssertionError: assert 5994 == 5997")
    for name in ("shop/money.py", "cart.py", "refunds.py", "limits.py"):
        code = (f"def {Path(name).stem}_step_{n}(amount): return amount + {n}\n" for n in range(12))
        log.change(name, "", "".join(code)).commit(f"Add {name}")
    log.shell("pytest tests/integration", "3 passed")
    old, new = tmp_path / "old", tmp_path / "new"
    old.mkdir()
    note("This folder will move.", cwd=old)
    old.rename(new)
    with Memo() as memo:
        memo.sync()
        document = memo.add_document("docs/spec.md")["documentId"]
    run("export", tmp_path / "export.jsonl")
    (client := tmp_path.resolve() / "client").mkdir()
    note("This folder will be excluded.", cwd=client)
    write(home, {"config.toml": f"tally = true\nexcluded_projects = ['{client}']"})
    for host in (".codex", ".dsh"):
        (Path.home() / host).mkdir()
    return {
        "--session ID": "--session ledger-store",
        "--file FILE": "--file docs/spec.md",
        "SESSION|会话ID": "ledger-store",
        "SEQ|序号": "1",
        "ID": note("The ledger uses MySQL", kind="decision", about="ledger", scope="global"),
        "d3f09a61c2e": document,
        "q3f9a01c2": call("search", query="postgres")["searchId"],
        "FILE": str(tmp_path / "export.jsonl"),
        r"\[DIR\]": str(root),
        "DIR": str(tmp_path / "vault"),
        "OLD NEW": f"{old} {new}",
        "NAME": "codex",
    }


def filled(line, placeholders):
    for placeholder, words in placeholders.items():
        line = re.sub(rf"(?<= )({placeholder})(?= |$)", shlex.join(words.split()), line)
    return line


@pytest.mark.skipif(os.name == "nt", reason="the examples are for a POSIX shell")
@pytest.mark.parametrize("name", RUN)
def test_an_example_runs(name, shop, cli):
    for line in (filled(line, shop) for line in RUN[name]):
        words = shlex.split(line)
        if words[0] != "memo" or {"|", "<"} & set(words):
            assert subprocess.check_output(["sh", "-c", SHELL + line], input=b""), line
            continue
        said = cli("--yes", *words[1:], typed="")
        assert said.out or said.err, line
        # Exit status 0 also covers finding nothing. Only today's sessions are there to find.
        if words[1] in ("search", "impact", "why") and "--until" not in words:
            reply = run(*words[1:])
            lists = ("sessions", "notes", "code", "commands", "documents", "definitions", "callers")
            origins = [origin["sessions"] for origin in reply.get("origins", ())]
            assert any([*map(reply.get, lists), *origins]), line


@cache
def usage(*command):
    if command[0] == "memo":
        return printed(*command[1:], "--help")
    words = [sys.executable, "-m", *command, "--help"]
    return subprocess.check_output(words, cwd=pages.ROOT, text=True)


@pytest.mark.parametrize("name", [*BLOCKS, "in sentences"])
def test_each_command_and_flag_exists(name):
    for line in BLOCKS.get(name, SPANS):
        line = line.replace("PYTHON -P -m memo_plugin", "memo").partition(" -- ")[0]
        if command := re.search(r"(?:^|\| |-m )(memo|bench) ([a-z][a-z-]*)(.*)", line):
            flags = set(re.findall(r"(?<= )--?[A-Za-z][\w-]*", command[3]))
            assert flags <= set(re.findall(r"-[\w-]+", usage(command[1], command[2]))), line


def test_the_examples_are_found():
    assert len(RUN) > 30 and "memo forget --undo ID" in RUN
    assert "memo search - < traceback.txt" in RUN["docs/cli.md 1"]


def test_the_readme_shows_what_the_demo_prints():
    demo = printed("demo")
    for line in pages.blocks("README.md", "text")[0].splitlines():
        assert line.removesuffix("…") in demo


def test_impact_prints_the_tree_that_its_page_shows(shop):
    for name in ("task.txt", "traceback.txt"):  # they hold the word too
        os.remove(name)
    shown, tree = pages.blocks("docs/impact.md", "text")[0], printed("impact", "rate")
    assert re.sub("[│├└─ ]+", " ", shown) in re.sub("[│├└─ ]+", " ", tree)


def test_the_vaults_example_page_becomes_a_note(home):
    project, vault = Path.home() / "code" / "shop", Path.home() / "Memo"
    project.mkdir(parents=True)
    setting = next(one for one in pages.spans(pages.text("docs/notes.md")) if "vault =" in one)
    write(home, {"config.toml": setting})
    run("sync")
    (page,) = pages.blocks("docs/notes.md", "markdown")
    write(vault, {"new.md": re.sub(r"expires: \d{4}", "expires: 2099", page)})
    assert run("sync")["warnings"] == []
    (saved,) = call("search", cwd=project, tags="billing")["notes"]
    assert saved["text"] == page.splitlines()[-1]
    assert (saved["kind"], saved["scope"]) == ("decision", "project")


def test_an_mcp_client_starts_the_server_as_its_page_says(shop):
    config = json.loads(pages.blocks("docs/mcp.md", "json")[0])["mcpServers"]["memo"]
    server = StdioServerParameters(
        command=sys.executable, args=config["args"], env=dict(os.environ)
    )

    async def talk():
        async with Client(server) as client:
            tools = (await client.list_tools()).tools
            return tools, await client.call_tool("memo_search", {"query": "MySQL"})

    tools, reply = anyio.run(talk)
    listed = {cells[0].strip("`") for cells in pages.rows("README.md", "Tool")}
    assert {tool.name for tool in tools} == listed
    assert json.loads(reply.content[0].text)["notes"][0]["id"] == shop["ID"]

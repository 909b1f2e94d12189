"""The table of commands, and the options that they share."""

import os
import sys
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from importlib import import_module
from pathlib import Path
from typing import Any

from memo_plugin import __version__
from memo_plugin.cli import pager, terminal
from memo_plugin.errors import Invalid
from memo_plugin.text.unicode import clean

#: By what a person wants to do, the daily things first: an example, and for each command its module
#: and summary. Only the chosen module is imported, which keeps start-up short.
_GROUPS = {
    ("Find and go back", "memo search why did we pick postgres"): {
        "search": ("search", "search past sessions and notes, or the code"),
        "open": ("opening", "reopen a session in its host, or pick one"),
        "read": ("read", "read the messages around a hit, a note's trail, or a symbol"),
        "why": ("code", "show which session wrote a line or a commit, and why"),
        "report": ("report", "say what was done in a period, what landed and what is open"),
        "ui": ("ui", "see and correct what is remembered, in a browser"),
    },
    ("Before a change", "memo impact Cart.total"): {
        "impact": ("code", "show who uses a symbol, and what was decided about it"),
        "context": ("code", "gather the notes, sessions, code and tests for a task"),
    },
    ("Keep what matters", "memo remember The ledger stays on Postgres"): {
        "remember": ("notes", "save a note"),
        "notes": ("notes", "list notes"),
        "review": ("review", "keep, replace or forget the notes that need a look"),
        "rules": ("rules", "list what you keep asking for, and keep it as notes"),
        "add": ("transfer", "add documents, or park a long output"),
    },
    ("Keep things out", "memo forget 7acd37a8"): {
        "forget": ("privacy", "hide a note, session or document, bring it back, or erase it"),
        "pause": ("privacy", "stop remembering"),
        "resume": ("privacy", "start remembering again"),
        "redact": ("privacy", "redact the stored text again"),
        "purge": ("privacy", "erase everything"),
    },
    ("Move and share", "memo export memory.jsonl"): {
        "import": ("transfer", "add sessions from a JSON Lines file"),
        "export": ("transfer", "write everything as JSON Lines, or the notes as Markdown"),
        "projects": ("projects", "list the projects, and find folders that have moved"),
        "relink": ("projects", "follow a project whose folder has moved"),
        "team": ("team", "share a project's memory with a team"),
    },
    ("Set up and check", "memo setup --hooks"): {
        "setup": ("setup", "connect Memo to a host and index its sessions"),
        "demo": ("demo.command", "search a built-in history in a temporary home"),
        "completion": ("completion", "print the script that completes commands in your shell"),
        "meaning": ("home", "switch search by meaning on or off"),
        "stats": ("home", "show what Memo holds"),
        "sync": ("home", "read what is new in the hosts' logs"),
        "doctor": ("home", "check the store, the logs and the hosts"),
        "feedback": ("feedback", "judge recorded searches"),
        "mcp": ("mcp", "serve the tools to an MCP client, over stdio or HTTP"),
        "uninstall": ("setup", "disconnect Memo from a host, keeping what it remembers"),
    },
}
COMMANDS = {name: entry for group in _GROUPS.values() for name, entry in group.items()}


class _Parser(ArgumentParser):
    def print_help(self, file: Any = None) -> None:
        with pager.paged():
            super().print_help(file)


def parse(argv: list[str]) -> Namespace:
    """Parse a command line, or exit as argparse does."""
    at = command_position(argv)
    if at is None:
        parser = overview()
        # Agents run the bare command too, and must get the help.
        if not parser.parse_args(argv).json and terminal.is_interactive():
            return command("open").parse_args(argv)
        parser.print_help()
        parser.exit()
    if argv[at] not in COMMANDS:
        overview().error(_unknown(argv[at]))
    parser, rest = command(argv[at]), argv[:at] + argv[at + 1 :]
    # Before Python 3.12.7, intermixed parsing loses the "--" that protects a query like -rf.
    return parser.parse_args(rest) if "--" in rest else parser.parse_intermixed_args(rest)


def overview() -> ArgumentParser:
    said = "A local memory for coding agents. On a terminal, `memo` alone picks a session."
    for (title, example), commands in _GROUPS.items():
        said += f"\n\n{terminal.paint(title, 'bold')}"
        said += "".join(f"\n  {name:<12}{summary}" for name, (_, summary) in commands.items())
        said += "\n  " + terminal.paint(f"$ {example}", "dim")
    parser = _Parser(
        prog="memo",
        usage="memo [COMMAND] [options]",
        description=said,
        epilog="Try `memo demo`. `memo COMMAND --help` explains a command.",
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    _common(parser)
    return parser


def command(name: str) -> ArgumentParser:
    module = import_module(f"memo_plugin.cli.{COMMANDS[name][0]}")
    run = getattr(module, f"run_{name}")
    # Abbreviations would break users' scripts whenever a command gained an option.
    said = run.__doc__.replace("\n    ", "\n").strip()
    parser = _Parser(prog=f"memo {name}", description=said, allow_abbrev=False)
    if declare := getattr(module, f"declare_{name}", None):
        declare(parser)
    parser.set_defaults(run=run, misuse=parser.error)
    _common(parser)
    return parser


def text(argument: str) -> str:
    """An argument's words. UTF-8 is recovered when the locale made Python misread it."""
    try:
        return os.fsencode(argument).decode()
    except UnicodeError:
        return clean(argument)


def phrase(words: list[str]) -> str:
    """Join the words of a query or a note. A lone ``-`` stands for standard input."""
    if words != ["-"]:
        return " ".join(words)
    try:
        return sys.stdin.buffer.read().decode("utf-8-sig").strip()
    except UnicodeDecodeError:
        raise Invalid(
            "Standard input is not UTF-8.", hint="Convert it, such as with iconv."
        ) from None


def path(argument: str) -> Path:
    # The shell leaves the tilde in --home=~/memo alone.
    return Path(os.path.expanduser(argument))


def add_scope(parser: ArgumentParser) -> None:
    parser.add_argument("--scope", choices=["project", "all"], help="default: this project")
    parser.add_argument(
        "-a", "--all", dest="scope", action="store_const", const="all", help="same as --scope all"
    )


def _common(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("options of every command")
    group.add_argument("--home", type=path, metavar="DIR", help="Memo's home (default: $MEMO_HOME)")
    group.add_argument("--json", action="store_true", help="print the reply as JSON")
    group.add_argument("-y", "--yes", action="store_true", help="answer yes to any question")
    group.add_argument("--version", action="version", version=f"memo {__version__}")


def command_position(argv: list[str]) -> int | None:
    for at, word in enumerate(argv):
        if not word.startswith("-") and (at == 0 or argv[at - 1] != "--home"):
            return at
    return None


def _unknown(word: str) -> str:
    from difflib import get_close_matches

    near = get_close_matches(word, COMMANDS, n=1)
    mend = f"Did you mean {near[0]}?" if near else f"Choose from {', '.join(COMMANDS)}."
    return f"unknown command {word!r}. {mend}"

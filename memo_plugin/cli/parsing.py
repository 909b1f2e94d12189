"""The table of commands, and the options that they share."""

import os
import sys
from argparse import ArgumentParser, Namespace, RawDescriptionHelpFormatter
from importlib import import_module
from pathlib import Path

from memo_plugin import __version__
from memo_plugin.errors import Invalid
from memo_plugin.text.unicode import clean

#: Name to module and summary. Only the chosen module is imported, which keeps start-up short.
COMMANDS = {
    "search": ("search", "search past sessions and notes, or the code"),
    "read": ("read", "read the messages around a hit, a note's trail, or a symbol"),
    "report": ("report", "say what was done in a period, what landed and what is open"),
    "remember": ("notes", "save a note"),
    "add": ("transfer", "add documents, or park a long output"),
    "notes": ("notes", "list notes"),
    "forget": ("privacy", "hide a note, session or document, bring it back, or erase it"),
    "review": ("review", "keep, replace or forget the notes that need a look"),
    "rules": ("rules", "list what you keep asking for, and keep it as notes"),
    "impact": ("code", "show who uses a symbol, and what was decided about it"),
    "context": ("code", "gather the notes, sessions, code and tests for a task"),
    "why": ("code", "show which session wrote a line or a commit, and why"),
    "stats": ("home", "show what Memo holds"),
    "import": ("transfer", "add sessions from a JSON Lines file"),
    "export": ("transfer", "write everything as JSON Lines, or the notes as Markdown"),
    "pause": ("privacy", "stop remembering"),
    "resume": ("privacy", "start remembering again"),
    "redact": ("privacy", "redact the stored text again"),
    "projects": ("projects", "list the projects, and find folders that have moved"),
    "relink": ("projects", "follow a project whose folder has moved"),
    "purge": ("privacy", "erase everything"),
    "sync": ("home", "read what is new in the hosts' logs"),
    "meaning": ("home", "switch search by meaning on or off"),
    "team": ("team", "share a project's memory with a team"),
    "demo": ("demo.command", "search a built-in history in a temporary home"),
    "ui": ("ui", "see and correct what is remembered, in a browser"),
    "feedback": ("feedback", "judge recorded searches"),
    "doctor": ("home", "check the store, the logs and the hosts"),
    "mcp": ("mcp", "serve the tools to an MCP client, over stdio or HTTP"),
    "setup": ("setup", "connect Memo to a host and index its sessions"),
    "uninstall": ("setup", "disconnect Memo from a host, keeping what it remembers"),
}


def parse(argv: list[str]) -> Namespace:
    """Parse a command line, or exit as argparse does."""
    at = _command_position(argv)
    if at is None:
        parser = overview()
        parser.parse_args(argv)
        parser.print_help()
        parser.exit()
    if argv[at] not in COMMANDS:
        overview().error(_unknown(argv[at]))
    parser, rest = command(argv[at]), argv[:at] + argv[at + 1 :]
    # Before Python 3.12.7, intermixed parsing loses the "--" that protects a query like -rf.
    return parser.parse_args(rest) if "--" in rest else parser.parse_intermixed_args(rest)


def overview() -> ArgumentParser:
    rows = "".join(f"\n  {name:<11}{summary}" for name, (_, summary) in COMMANDS.items())
    parser = ArgumentParser(
        prog="memo",
        usage="memo COMMAND [options]",
        description=f"A local memory for coding agents.\n\ncommands:{rows}",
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
    parser = ArgumentParser(prog=f"memo {name}", description=said, allow_abbrev=False)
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


def _command_position(argv: list[str]) -> int | None:
    for at, word in enumerate(argv):
        if not word.startswith("-") and (at == 0 or argv[at - 1] != "--home"):
            return at
    return None


def _unknown(word: str) -> str:
    from difflib import get_close_matches

    near = get_close_matches(word, COMMANDS, n=1)
    mend = f"Did you mean {near[0]}?" if near else f"Choose from {', '.join(COMMANDS)}."
    return f"unknown command {word!r}. {mend}"

"""The ``memo`` command.

Each command is a function ``run_NAME(args)``, whose docstring is its help. If it has options of its
own, ``declare_NAME(parser)`` adds them.
"""

import os
import sys
from collections.abc import Sequence

from memo_plugin.cli import parsing, terminal
from memo_plugin.errors import MemoError
from memo_plugin.startup import uncollected, without_thread_pool


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command and return its exit status."""
    without_thread_pool()
    if "_ARGCOMPLETE" in os.environ:  # the shell asks what may come next
        from memo_plugin.cli import completion

        completion.answer()
    terminal.prepare()
    try:
        status = _run(list(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # Python flushes once more at exit, and would complain of the same pipe.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except MemoError as error:
        from memo_plugin.cli.calls import WORDING  # --help and --version load no engine

        terminal.error(error.worded(WORDING))
        return 1
    except OSError as error:
        terminal.error(str(error))
        return 1
    return status


def _run(argv: list[str]) -> int:
    try:
        with uncollected():
            args = parsing.parse(argv)
        status: int = args.run(args)
    except SystemExit as stop:  # --help, --version or a usage error
        return stop.code if isinstance(stop.code, int) else 0
    return status

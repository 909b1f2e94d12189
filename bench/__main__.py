"""``python -m bench COMMAND``"""

import argparse
import sys
from importlib import import_module

#: Each command's module, which has ``declare(parser)`` and ``run(args)``, and its summary.
COMMANDS = {
    "recall": ("recall.command", "Measure how often Memo and its peers find the right session"),
    "answers": ("answers.command", "Measure how often their replies hold the words that answer"),
    "fit": ("recall.fit", "Fit the ranker's weights on the tuning data"),
    "failures": ("failures", "Measure how many failures are held and found, and replay the hints"),
    "rules": ("rules", "Measure how many standing rules `memo rules` lists"),
    "redaction": (
        "redaction.command",
        "Measure which secrets are caught, and how much else is changed",
    ),
    "impact": (
        "impact.command",
        "Measure how completely, exactly and quickly the users of a symbol are found",
    ),
    "origins": (
        "origins",
        "Measure how often a line gets its session, and that none is named without evidence",
    ),
    "landed": ("landed", "Compare the verdicts on work with labels, or replay the edit hook"),
    "context": (
        "context.command",
        "Replay a repository's commits, and measure how often a changed file is named",
    ),
    "speed": (
        "speed.command",
        "Measure the time, disk and memory of Memo and its peers, up to a million messages",
    ),
    "sync": (
        "speed.sync",
        "Time a first sync, until it can be searched, and with ten times the logs",
    ),
    "meaning": ("speed.meaning", "Measure what meaning costs in time, memory and disk"),
    "documents": ("speed.documents", "Time adding a long PDF against extracting its text"),
    "team": ("speed.team", "Measure a new member's first sync, and one with nothing new"),
    "dsh": ("speed.dsh", "Measure what Memo costs the real DSH"),
    "crash": ("crash.command", "Kill writers at random points, and check that nothing is lost"),
    "dogfood": ("recall.dogfood", "Replay the searches that you judged"),
    "start": ("speed.start", "Time the MCP server's first reply, and a search, as new processes"),
    "repository": ("speed.repository", "Time a search in a real repository against one outside"),
    "picker": ("speed.picker", "Time the picker's first screen, and its keys"),
    "notes": ("speed.notes", "Time saving a note and searching, at 50,000 notes against 5,000"),
    "hooks": ("speed.hooks", "Time the three hooks against importing numpy"),
}


def main(argv: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="python -m bench", description="Memo's benchmarks.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, (path, summary) in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        # Only the chosen command is imported, so it needs no other's libraries.
        if argv[:1] == [name]:
            module = import_module(f"bench.{path}")
            module.declare(command)
            command.set_defaults(run=module.run)
    args = parser.parse_args(argv)
    return args.run(args) or 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))

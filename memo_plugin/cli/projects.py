"""The commands about projects and their folders."""

import os
from argparse import ArgumentParser, Namespace

from memo_plugin.cli import calls, parsing
from memo_plugin.cli.terminal import line, paint
from memo_plugin.model import Json
from memo_plugin.projects import listing, relinks
from memo_plugin.text.plural import count
from memo_plugin.tools.replies import as_json


def declare_projects(parser: ArgumentParser) -> None:
    parser.add_argument("--apply", action="store_true", help="make every proposed relink")


def run_projects(args: Namespace) -> int:
    """List the projects with their folders, and propose where those that are gone have moved."""
    with calls.opened(args, catch_up=True) as context:
        report, applied = listing.listed(context.sessions, context.notebook), {}
        if args.apply:
            # Inner folders first, since relinking a folder takes along those within it.
            proposed = sorted(report.relinks, key=lambda one: one.old, reverse=True)
            applied["applied"] = [
                as_json(one) | as_json(relinks.relink(context.note_writer, one.old, one.new))
                for one in proposed
            ]
            report = listing.listed(context.sessions, context.notebook)
    return calls.show(args, as_json(report) | applied, _projects_view)


def _projects_view(reply: Json) -> None:
    blocks = [_applied(one) for one in reply.get("applied", ())]
    blocks += map(_project, reply["projects"])
    if reply["relinks"]:
        rows = [
            f"  {line(one['old'])} -> {line(one['new'])}: {one['reason']}"
            for one in reply["relinks"]
        ]
        heading = paint("Proposed relinks", "bold")
        blocks.append("\n".join([heading, *rows, "To make them: memo projects --apply"]))
    proposed = {one["old"] for one in reply["relinks"]}
    if any(one["folders"][0]["gone"] and one["path"] not in proposed for one in reply["projects"]):
        blocks.append(paint("If a folder that is gone has moved: memo relink OLD NEW", "dim"))
    print("\n\n".join(blocks) or "No project is remembered yet. Run `memo setup`.")


def _held(held: Json) -> list[str]:
    """Documents are named only where there are some."""
    nouns = ["session", "note", *(["document"] if held.get("documents") else [])]
    return [count(held[f"{noun}s"], noun) for noun in nouns]


def _moved(held: Json) -> str:
    *others, last = _held(held)
    return f"Moved {', '.join(others)} and {last}"


def _applied(one: Json) -> str:
    return f"{_moved(one)} from {line(one['old'])} to {line(one['new'])}."


def _project(project: Json) -> str:
    first, *others = (
        line(one["path"]) + (" (gone)" if one["gone"] else "") for one in project["folders"]
    )
    heading = paint(first, "bold") + (
        "  " + paint("this project", "good") if project["current"] else ""
    )
    rows = [heading, f"  {', '.join(_held(project))}, last on {project['date']}"]
    return "\n".join([*rows, *(paint(f"  also {other}", "dim") for other in others)])


def declare_relink(parser: ArgumentParser) -> None:
    parser.add_argument("old", type=parsing.path, metavar="OLD", help="where the project was")
    parser.add_argument("new", type=parsing.path, metavar="NEW", help="where it is now")


def run_relink(args: Namespace) -> int:
    """Keep a project's sessions and notes after its folder has moved."""
    old, new = os.path.abspath(args.old), os.path.abspath(args.new)
    with calls.opened(args, catch_up=True) as context:
        moved = relinks.relink(context.note_writer, old, new)
    return calls.show(args, moved, lambda held: print(f"{_moved(held)} to {line(new)}."))

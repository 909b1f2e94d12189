"""``memo report``, as Markdown that fits a message."""

import os
from argparse import ArgumentParser, Namespace
from collections import Counter
from collections.abc import Collection

from memo_plugin.cli import calls, parsing
from memo_plugin.cli.terminal import line
from memo_plugin.reminders.text import clipped
from memo_plugin.report import ProjectWork, Report, Work, report
from memo_plugin.search.question import narrowed
from memo_plugin.text import times
from memo_plugin.text.plural import count

_CHARS, _TITLE_CHARS, _COMMAND_CHARS = 2000, 80, 40
#: In the order in which a project's line counts them.
_STATES = {
    "kept": "landed",
    "partly": "partly landed",
    "open": "open",
    "removed": "landed, since removed",
    "never": "not landed",
}


def declare_report(parser: ArgumentParser) -> None:
    add, text = parser.add_argument, parsing.text
    add("period", nargs="*", type=text, metavar="PERIOD", help="such as yesterday, last week or 7d")
    add("--since", type=text, metavar="TIME", help="the period's start")
    add("--until", type=text, metavar="TIME", help="its end; a date includes that day")
    add("--branch", type=text, metavar="NAME", help="only the work on this branch")
    add("--full", action="store_true", help="every session, however long that gets")
    parsing.add_scope(parser)


def run_report(args: Namespace) -> int:
    """Say what was done, what landed and what is open, as Markdown.

    Without a period, it covers today and the last day of work before it.
    """
    since, until = args.since, args.until
    if period := " ".join(args.period):
        if since or until:
            args.misuse("give either a PERIOD, or --since and --until")
        since = period.removeprefix("since ")
        until = None if since != period or times.span(period) else period
    with calls.opened(args, catch_up=True) as context:
        scope = narrowed(
            context, args.scope or "project", since=since, until=until, branch=args.branch
        )
        found = report(context, scope)
        if not args.json:
            listed = [work for project in found.projects for work in project.sessions]
            short = context.sessions.short_ids(work.session_id for work in listed)
            for work in listed:
                work.session_id = short[work.session_id]
    return calls.show(args, found, lambda _: print(found.idle or _fitted(found, args.full)))


def _fitted(found: Report, full: bool) -> str:
    """Every project has its line. The weightiest sessions share the room that those leave."""
    if full:
        return _markdown(
            found, {one.session_id for each in found.projects for one in each.sessions}
        )
    # Projects and states take turns, so that much of one does not crowd out the rest.
    turns, queue = Counter[tuple[str | None, str | None]](), []
    for project in found.projects:
        for work in sorted(project.sessions, key=_size, reverse=True):
            state = work.state
            turns[project.project, state] += 1 if state in ("kept", "open") else 3
            queue.append((not _size(work) and not state, turns[project.project, state], work))
    shown = set[str]()
    for *_, work in sorted(queue, key=lambda one: one[:2]):
        if len(_markdown(found, {*shown, work.session_id})) > _CHARS:
            break
        shown.add(work.session_id)
    return _markdown(found, shown)


def _size(work: Work) -> int:
    return work.files + len(work.commits)


def _markdown(found: Report, shown: Collection[str]) -> str:
    blocks = [f"# Work {times.period(found.since, found.until)}"]
    for project in found.projects:
        name = os.path.basename(project.project or "") or "No project"
        blocks += [f"## {line(name)}", _tally(project)]
        by_branch: dict[str | None, list[str]] = {}
        for work in project.sessions:
            if work.session_id in shown:
                by_branch.setdefault(work.branch, []).append(_row(work))
        for branch in sorted(by_branch, key=bool):
            heading = [f"### {line(branch)}"] if branch else []
            blocks.append("\n".join(heading + by_branch[branch]))
    if left := sum(len(one.sessions) for one in found.projects) - len(shown):
        blocks.append(f"And {count(left, 'more session')}, which `--full` lists.")
    return "\n\n".join(blocks)


def _tally(project: ProjectWork) -> str:
    sessions = project.sessions
    commits = {made.subject for one in sessions for made in one.commits}
    said = count(len(sessions), "session") + f", {count(len(commits), 'commit')}" * bool(commits)
    states = Counter(one.state for one in sessions)
    counted = "; ".join(f"{states[one]} {word}" for one, word in _STATES.items() if states[one])
    against = f"`{line(project.checked_out)}`" if project.checked_out else "HEAD"
    return f"{said}. Judged by {against}: {counted}." if counted else f"{said}."


def _row(work: Work) -> str:
    state, facts = work.state, []
    if state == "open":
        facts.append("**open**")
    elif state and work.landed:
        commit = work.landed.commit
        facts.append(_STATES[state] + (f" in {commit[:7]}" if commit else ""))
    elif _size(work):
        made = count(len(work.commits), "commit")
        facts.append(made if work.commits else f"edited {count(work.files, 'file')}")
    if work.failing:
        facts.append(f"left `{clipped(work.failing.replace('`', ''), _COMMAND_CHARS)}` failing")
    whose = f"{work.member}, " if work.member else ""
    where = line(whose + work.session_id)
    # A commit's subject says what was done, where a title says what was first asked.
    title = clipped(
        (work.commits[0].subject if work.commits else work.title) or "Untitled", _TITLE_CHARS
    )
    more = f" (+{len(work.commits) - 1})" if work.commits[1:] and state else ""
    return f"- {title}{more}{' — ' * bool(facts)}{', '.join(facts)} ({where})"

"""What ``memo doctor`` looks at. Checking changes nothing; each finding says how to mend it."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Literal

import msgspec

from memo_plugin.code.worktree import cache
from memo_plugin.context import Context
from memo_plugin.errors import Damaged, Hint, MemoError
from memo_plugin.model import UNKNOWN_SHAPE, Host, Log, Setup, Source
from memo_plugin.privacy import erasure
from memo_plugin.projects import listing
from memo_plugin.rank.ranking import SIGNALS
from memo_plugin.sessions import problems
from memo_plugin.sessions.ingest import project_logs, validation
from memo_plugin.store import logs, withheld
from memo_plugin.store.database import SQLITE_VERSION
from memo_plugin.store.memory import Selection
from memo_plugin.store.withheld import fingerprint
from memo_plugin.text.plural import count

_UNREADABLE = "If the host has changed its format, upgrade Memo. Else restore or delete the file."
NOT_INSTALLED = "not installed"
_LISTED = 10


class Finding(msgspec.Struct, omit_defaults=True):
    """One line of the doctor's report."""

    #: A notice needs no mending to work; a fault does.
    level: Literal["ok", "notice", "fault"]
    subject: str
    text: str
    mend: str | None = None

    @property
    def is_absence(self) -> bool:
        return self.level == "ok" and self.text.startswith((NOT_INSTALLED, "none in ", "0 in "))


def findings(context: Context) -> list[Finding]:
    plugins = context.plugins
    sources, hosts = plugins.sources, plugins.hosts
    checks: list[tuple[str, Callable[[], Iterable[Finding]]]] = [
        (check.__name__[1:], partial(check, context))
        for check in (_home, _settings, _archive, _index, _documents, _meaning, _notes, _projects)
    ]
    checks += [(f"{name} logs", partial(_source, context, one)) for name, one in sources.items()]
    checks += [(name, partial(_host, context, host)) for name, host in hosts.items()]
    found = [Finding("fault", "plugins", f"{problem}.") for problem in plugins.problems]
    for subject, check in checks:
        try:
            found += check()
        except MemoError as error:  # its message holds the mend
            found.append(Finding("fault", subject, str(error)))
        except Exception as error:  # a plugin's, or the system's
            text = f"The check failed: {type(error).__name__}: {error}"
            found.append(
                Finding("fault", subject, text, "Check its files' permissions, or its plugin.")
            )
    return found


def repair(context: Context) -> None:
    """Rebuild what is derived. The archive and the notes are never touched."""
    if os.name != "nt":
        context.home.path.chmod(0o700)
    context.workspaces().discard(cache.ALL)
    context.history.index.discard()
    context.history.catch_up()
    if context.home.document_index.exists():
        context.library.index.discard()
        context.library.catch_up()
    erasure.finish(context)


def _home(context: Context) -> Iterator[Finding]:
    path, record = context.home.path, withheld.read(context.home)
    if not os.access(path, os.W_OK):
        yield Finding("fault", "home", f"{path} is read-only.", "Make it writable.")
    elif os.name != "nt" and path.stat().st_mode & 0o077:
        yield Finding(
            "fault", "home", f"Other users can open {path}.", "Run `memo doctor --repair`."
        )
    else:
        yield Finding("ok", "home", str(path))
    if record.unfinished:
        yield Finding("fault", "home", "An erasure was interrupted.", "Run `memo doctor --repair`.")
    if record.paused:
        yield Finding(
            "notice", "home", "Memo is paused.", "Run `memo resume` to go on remembering."
        )


def _settings(context: Context) -> Iterator[Finding]:
    for name in context.settings.disabled_signals:
        if name not in SIGNALS:
            text = f"disabled_signals names {name!r}, which is no signal and has no effect."
            mend = f"Take it out of {context.home.config}. The signals are: {', '.join(SIGNALS)}."
            yield Finding("notice", "settings", text, mend)


def _archive(context: Context) -> Iterator[Finding]:
    archive = context.history.archive
    with archive.reading() as reader:
        reader.verify()
        messages = sum(said.seq >= 0 for _, _, block in reader.blocks(0) for said in block)
        lingering, vanished = reader.has_traces(), problems.vanished(reader.sessions())
    yield Finding("ok", "archive", f"{messages:,} messages, in SQLite {SQLITE_VERSION}")
    if vanished:
        named = " ".join(session.id for session in vanished)
        text = f"Hidden, since their hosts' logs no longer have them: {named}"
        yield Finding("notice", "archive", text, "Run `memo forget --undo ID` to keep one.")
    if lingering:
        text = "Text that was redacted or withheld may still be on disk. It is not shown."
        yield Finding("notice", "archive", text, "Run `memo sync` to clear it.")


def _projects(context: Context) -> Iterator[Finding]:
    excluded = context.exclusion
    if excluded and any(erasure.items(context, Selection(excluded=excluded)).values()):
        text = "Some of what is stored comes from excluded folders. It is not shown."
        yield Finding(
            "notice", "projects", text, "Run `memo forget --erase --excluded` to erase it."
        )
    if gone := [
        entry.paths[0]
        for entry in listing.entries(context.sessions, context.notebook)
        if entry.gone
    ]:
        text = f"No folder is left of {count(len(gone), 'project')}, such as {gone[0]}."
        mend = context.wording.of(Hint.RELINK)
        yield Finding("notice", "projects", text, mend)


def _index(context: Context) -> Iterator[Finding]:
    history = context.history
    try:
        history.index.verify()
        # An old home that cannot be written is indexed in memory, whenever it is opened.
        backlog = 0 if history.archive.database.is_copy else history.index.backlog()
    except Damaged as damage:
        yield Finding("fault", "index", str(damage), "Run `memo doctor --repair`. Nothing is lost.")
        return
    if backlog:
        yield Finding(
            "notice", "index", f"{backlog:,} messages are not indexed.", "Run `memo sync`."
        )
    else:
        yield Finding("ok", "index", "every checksum holds")


def _documents(context: Context) -> Iterator[Finding]:
    library = context.library
    if not (stored := library.everything()):
        return
    try:
        library.index.verify()
        backlog = 0 if library.archive.database.is_copy else library.index.backlog()
    except Damaged as damage:
        mend = "Run `memo doctor --repair`. Nothing is lost."
        yield Finding("fault", "documents", str(damage), mend)
        return
    if altered := library.altered():
        text = f"Not as they were stored: {' '.join(one.id for one in altered[:_LISTED])}"
        yield Finding("fault", "documents", text, "Add them again, or restore an export.")
    elif backlog:
        yield Finding("notice", "documents", "Some are not indexed.", "Run `memo sync`.")
    else:
        yield Finding("ok", "documents", f"{len(stored):,} whole, and every checksum holds")


def _meaning(context: Context) -> Iterator[Finding]:
    if context.settings.meaning:
        from memo_plugin.search import meaning

        meaning.check(context)
        yield Finding("ok", "meaning", "both models load")


def _notes(context: Context) -> Iterator[Finding]:
    warnings = context.notebook.warnings()
    for warning in warnings:
        yield Finding("fault", "notes", f"{warning}.", "Mend or delete the line, or upgrade Memo.")
    if not warnings:
        yield Finding("ok", "notes", f"{len(context.notebook.read().current(None)):,} current")


def _source(context: Context, source: Source) -> Iterator[Finding]:
    subject = f"{source.name} logs"
    source = project_logs.widened(source, context.history)
    for folder in context.home.folders(source):
        try:
            listed = validation.listed_logs(source, folder)
        except FileNotFoundError:
            yield Finding("ok", subject, f"none in {folder}")
            continue
        except OSError as error:
            text = f"{error.filename or folder} cannot be listed: {error.strerror}."
            yield Finding("fault", subject, text, "Make it readable.")
            continue
        except MemoError as error:
            yield Finding("fault", subject, f"{folder} cannot be listed: {error}.", _UNREADABLE)
            continue
        with context.history.archive.reading(filtered=False) as reader:
            marks = {mark.key: mark for mark in logs.in_folder(reader, source.name, str(folder))}
            read = [(log, marks[key]) for log in listed if (key := fingerprint(log.key)) in marks]
            spoken = {
                log.key
                for log, mark in read
                if any(session.messages for session in logs.sessions_in(reader, mark))
            }
        troubled = [(log, mark) for log, mark in read if mark.problem]
        # A broken line in a log that is otherwise read is the host's doing, and has no mend.
        flawed = [(log, mark) for log, mark in troubled if log.key in spoken and _is_flaw(mark)]
        for log, mark in flawed[:_LISTED]:
            text = f"{log.path or log.key}: {mark.problem}. The rest of it was read."
            yield Finding("notice", subject, text)
        faults = [(log, mark.problem) for log, mark in troubled if (log, mark) not in flawed]
        fine = spoken | {log.key for log, _ in troubled}
        silent = (log for log in listed if log.key not in fine)
        faults += [(log, problem) for log in silent if (problem := _misread(source, log))]
        for log, problem in faults[:_LISTED]:
            yield Finding("fault", subject, f"{log.path or log.key}: {problem}.", _UNREADABLE)
        if len(faults) > _LISTED:
            yield Finding("fault", subject, f"And {len(faults) - _LISTED} more logs.", _UNREADABLE)
        if unread := len(listed) - sum(mark.token == log.token for log, mark in read):
            text = f"{unread:,} of {len(listed):,} in {folder} have something new."
            yield Finding("notice", subject, text, "Run `memo sync`, or just search.")
        elif not faults:
            yield Finding("ok", subject, f"{len(listed):,} in {folder}")


def _is_flaw(mark: logs.Bookmark) -> bool:
    return not mark.failed and UNKNOWN_SHAPE not in str(mark.problem)


def _misread(source: Source, log: Log) -> str | None:
    """Why a log gives no message, unless its reader is sure that it holds none."""
    if log.path is not None and not log.path.stat().st_size:
        return None
    blank = False
    for transcript in validation.guarded(source, log, {}):
        if isinstance(transcript, Exception):
            return validation.describe(transcript)
        if transcript.messages or transcript.copies or transcript.problems:
            return next(iter(transcript.problems), None)
        blank = transcript.blank
    return None if blank else "it is not empty, but no message was found in it"


def _host(context: Context, host: Host) -> Iterator[Finding]:
    tools = tuple(context.plugins.tools.values())
    setup = Setup(home=context.home.path, python=sys.executable, tools=tools)
    mend = f"Run `memo setup {host.name}`."
    if not host.present():
        yield Finding("ok", host.name, NOT_INSTALLED)
    elif not (host.uninstall(setup).edits or host.install(setup).edits):
        yield Finding("ok", host.name, "it needs no setup")
    elif not host.uninstall(setup).edits:
        yield Finding(
            "notice", host.name, f"{host.title} is installed, and Memo is not set up in it.", mend
        )
    elif stale := host.install(setup).edits:
        text = f"{stale[0].path} does not start this Memo with this home, or is out of date."
        yield Finding("fault", host.name, text, mend)
    else:
        yield Finding("ok", host.name, "Memo is set up")

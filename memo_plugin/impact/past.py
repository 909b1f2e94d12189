"""The past of a file, or one commit, as a person reads it: git's record beside the sessions'."""

import os

from memo_plugin import git
from memo_plugin.actions import origins
from memo_plugin.actions.origins import Origin
from memo_plugin.code import commits, log
from memo_plugin.code.search.consent import Consent
from memo_plugin.context import Context
from memo_plugin.impact import browsing, history
from memo_plugin.impact.subjects import Subject
from memo_plugin.notes.applying import Target, applying_to
from memo_plugin.notes.views import NoteView
from memo_plugin.results import Caveats, Result
from memo_plugin.sessions.hits import SessionHit
from memo_plugin.store import projects
from memo_plugin.text.redact import sanitize
from memo_plugin.text.times import day

#: A squashed branch is the work of many sessions.
_MOST_MAKERS = 20
_MOST_FILES, _MESSAGE_CHARS = 1000, 50_000
_WITHHELD = (
    "The rest of its message is not shown, since a pause, an erasure, an exclusion or the "
    "`activity` setting covers it"
)


class Logged(Result):
    commit: str
    subject: str
    author: str
    date: str


class FileStory(Caveats, kw_only=True):
    path: str
    #: Those that edited it come first, and then those that named it.
    sessions: list[SessionHit]
    commits: list[Logged]
    notes: list[NoteView]
    #: How many more sessions edited it, and whether git has older commits.
    more_editors: int
    more_commits: bool


class CommitFile(Result):
    path: str
    change: str
    old_path: str | None
    added: int | None
    removed: int | None
    #: Whether the working tree has it, and Memo may show it.
    opens: bool


class CommitStory(Caveats, kw_only=True):
    """Of a commit that only a session remembers, there is just the origin."""

    origin: Origin
    author: str | None = None
    #: Without the subject.
    message: str = ""
    parents: list[str] = []
    in_branch: bool | None = None
    files: list[CommitFile] = []
    file_count: int = 0
    notes: list[NoteView]


def of_file(context: Context, given: str, limit: int) -> FileStory:
    """The file may be gone."""
    path = browsing.showable(context.checkout, given.strip(), existing=False)
    # The name of a file that is gone may be a mere word, which many sessions would have said.
    names = [path] if os.path.exists(os.path.join(context.root, path)) else []
    told = history.of(context, Subject(names=names, paths=[path], whole=True), limit, None)
    story = FileStory(
        path=path,
        sessions=told.sessions,
        commits=[],
        notes=context.notes.shown(applying_to(context.notes, Target([path], (), True))),
        more_editors=told.more_editors,
        more_commits=False,
    )
    story.absorb(told.caveats)
    try:
        if projects.repository(context.root) and commits.resolve(context.root, "HEAD"):
            entries = log.entries(context.root, "HEAD", limit + 1, path)
            story.commits = _logged(context, entries[:limit])
            story.more_commits = len(entries) > limit
    except git.GitError as error:
        story.warn(f"Its commits are unknown, since {error}")
    return story


def _logged(context: Context, entries: list[log.Entry]) -> list[Logged]:
    consent, found = Consent(context), []
    for entry in entries:
        author, message = _redacted(context, entry)
        if consent.allows_commit(entry.hash, entry.authored, message):
            subject = message.partition("\n")[0]
            found.append(Logged(entry.hash, subject, author, day(entry.authored)))
    return found


def _redacted(context: Context, entry: log.Entry) -> tuple[str, str]:
    patterns = context.settings.redact_patterns
    return sanitize(entry.author, patterns), sanitize(entry.message, patterns)[:_MESSAGE_CHARS]


def of_commit(context: Context, revision: str) -> CommitStory:
    context.checkout.refuse_if_excluded()
    origin, paths = origins.of_commit(context.sessions, revision.strip(), _MOST_MAKERS)
    context.notes.flag_replaced(origin.sessions)
    notes = context.notes.shown(applying_to(context.notes, Target(paths)))
    story = CommitStory(origin=origin, notes=notes)
    try:
        if name := projects.repository(context.root) and commits.resolve(
            context.root, origin.commit or ""
        ):
            _add_record(context, story, name)
    except git.GitError as error:
        story.warn(f"Its message and files are unknown, since {error}")
    with context.history.archive.reading() as reader:
        story.absorb(context.caveats(reader))
    return story


def _add_record(context: Context, story: CommitStory, name: str) -> None:
    root, consent = context.root, Consent(context)
    [entry] = log.entries(root, name)
    story.author, message = _redacted(context, entry)
    story.parents, story.in_branch = entry.parents, log.is_in_head(root, name)
    # At a shallow clone's edge, a commit seems to have added every file.
    touched = [] if origins.SHALLOW in story.origin.hedges else log.touched(root, name)
    allowed = [
        one
        for one in touched
        if all(map(consent.allows_path, filter(None, (one.path, one.old_path))))
    ]
    shown = set(browsing.shown_files(context.checkout))
    story.files = [CommitFile(*one, opens=one.path in shown) for one in allowed[:_MOST_FILES]]
    story.file_count = len(allowed)
    body = message.partition("\n\n")[2].strip("\n")
    if allowed == touched and consent.allows_commit(name, entry.authored, message):
        story.message = body
    elif body:
        story.origin.hedges.append(_WITHHELD)

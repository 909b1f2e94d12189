"""Titles for sessions that a script began from one template, and that would all read alike."""

from collections import defaultdict
from collections.abc import Collection

from memo_plugin.store.archive import Archive, Reader
from memo_plugin.store.records import Session, project_set
from memo_plugin.text import titles

#: Sessions are compared with this many of their project's latest.
_LATEST = 200
#: Openings that agree in this many characters may come from one template.
_ALIKE_CHARS = 30
_FIRST_MESSAGES = 5


def retitle(archive: Archive, numbers: Collection[int]) -> None:
    """Call these sessions, and their likes, by what sets each apart."""
    with archive.reading(filtered=False) as reader:
        changed = reader.numbered(numbers).values()
        projects = {one.project for one in changed if _maybe_templated(reader, one)}
        found: dict[int, tuple[str | None, str]] = {}
        for project in projects:
            latest = reader.newest(reader.members(project_set(project)), _LATEST)
            sessions = {one.number: one for one in (*latest, *changed) if one.project == project}
            found |= _distinguished(reader, sessions.values())
    if not found:
        return
    with archive.writing() as writer:
        for number, session in writer.numbered(found).items():
            before, after = found[number]
            if session.opening == before:  # else it was erased or redacted meanwhile
                session.opening = after
                writer.save(session)


def _distinguished(
    reader: Reader, sessions: Collection[Session]
) -> dict[int, tuple[str | None, str]]:
    """For each session whose opening should change, the present one and the better one."""
    groups: defaultdict[str, list[tuple[Session, str]]] = defaultdict(list)
    for session in sessions:
        if prompt := _maybe_templated(reader, session):
            groups[titles.opening(prompt)[:_ALIKE_CHARS]].append((session, prompt))
    found = {}
    for group in groups.values():
        openings = titles.distinct_openings([prompt for _, prompt in group])
        for (session, _), opening in zip(group, openings, strict=True):
            if opening and opening != session.opening:
                found[session.number] = session.opening, opening
    return found


def first_prompt(reader: Reader, session: Session) -> str:
    said = reader.messages(session.number, 0, _FIRST_MESSAGES)
    return next((message.text for message in said if session.is_request(message)), "")


def _maybe_templated(reader: Reader, session: Session) -> str:
    """The first prompt, if it has several lines and stands in for a title."""
    prompt = "" if session.title else first_prompt(reader, session)
    return prompt if "\n" in prompt else ""

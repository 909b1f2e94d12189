"""The commits that a command made, from its syntax and what git printed."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from memo_plugin.text import shell, verdicts
from memo_plugin.text.patterns import lazy

_HASH = r"[0-9a-f]{7,64}"
_MADE = lazy(rf"(?m)^\[[^\]\n]+? ({_HASH})\] (.*)")
#: A commit as ``git log`` lists it, on one line and in full.
_LISTED = lazy(
    rf"(?m)^(?:\* )?({_HASH}) (?:\((?:HEAD|tag: |origin/)[^)\n]*\) )?(.+)"
    rf"|^commit ({_HASH}).*\n(?:\w+: .*\n)+\s+(.+)"
)
_BARE = lazy(rf"(?m)^({_HASH})$")
_PUSHED = lazy(rf"(?m)^[ +]*{_HASH}\.\.\.?({_HASH}) +\S+ -> ")
#: The end of git's report, which is all that ``tail`` may leave.
_COUNTED = lazy(r"(?m)^ ?(?:\d+ files? changed|(?:create|delete) mode \d{6} )")
_REFUSED = lazy(r"nothing (?:added )?to commit|no changes added to commit")


class Commit(NamedTuple):
    """A commit that a command made. A quiet one may show no hash."""

    hash: str | None
    message: str


class _Attempt(NamedTuple):
    """A ``git commit``, whose message is empty where the command does not show it."""

    part: shell.Part
    message: str
    quiet: bool
    #: What it prints may have been thrown away.
    silenced: bool
    #: What the rest of the command asks of git.
    later: list[list[str]]


def is_commit(command: str) -> bool:
    return bool(_attempts(command))


def made(command: str, output: str, exit: int | None) -> list[Commit]:
    """Each with its whole message if the command gave one."""
    if "git" not in command or not re.search(r"\b(?:commit|cherry-pick|revert|rebase)\b", command):
        return []
    attempts = _attempts(command)
    given = [one.message for one in attempts if one.message]
    found = [
        Commit(name, _whole(subject.strip(), given)) for name, subject in _MADE.findall(output)
    ]
    reported = {commit.message for commit in found}
    for one in attempts:
        if one.message not in reported and (not reported or (one.quiet and one.message)):
            found += filter(None, [_unreported(one, output, exit)])
    return found


def _unreported(attempt: _Attempt, output: str, exit: int | None) -> Commit | None:
    """A commit whose report was silenced or cut off needs other evidence."""
    succeeded = exit == 0 and attempt.part.decides
    if _REFUSED.search(output) and not succeeded:
        return None
    asked = [words[0] for words in attempt.later]
    is_last = "commit" not in asked
    if {"log", "show"}.intersection(asked):
        for found in _LISTED.finditer(output):
            name, subject = found[1] or found[3], (found[2] or found[4]).strip()
            if _is_subject(subject, attempt.message):
                return Commit(name, attempt.message)
            if succeeded and is_last and not attempt.message:
                return Commit(name, subject)
    if not attempt.message or not (succeeded or _left_traces(attempt, output, exit)):
        return None
    return Commit(_head(attempt.later, output) if is_last else None, attempt.message)


def _left_traces(attempt: _Attempt, output: str, exit: int | None) -> bool:
    asked = {words[0] for words in attempt.later}
    if attempt.part.then == "&&" and "push" in asked and re.search(r"(?m)^To \S+$", output):
        return True
    if exit != 0 or verdicts.reports_failure(output):
        return False
    if not output.strip():  # git always says why it refuses
        return not attempt.silenced
    return bool(_COUNTED.search(output)) and asked.isdisjoint({"diff", "show", "log", "pull"})


def _head(later: list[list[str]], output: str) -> str | None:
    """The hash that a later part printed of the new commit, without its subject."""
    names = []
    for name, *arguments in later:
        if name in ("checkout", "switch", "pull", "rebase", "merge", "reset"):
            break
        if (name == "rev-parse" and arguments[-1:] == ["HEAD"]) or name == "log":
            names += _BARE.findall(output)
        elif name == "push":
            names += _PUSHED.findall(output)
    return names[0] if names and len({name[:7] for name in names}) == 1 else None


def _is_subject(subject: str, message: str) -> bool:
    """Git prints a message's first paragraph on one line."""
    return subject.split() == message.partition("\n\n")[0].split()


def _whole(subject: str, messages: list[str]) -> str:
    start = " ".join(subject.split())[:40]
    alike = [one for one in messages if " ".join(one.split()).startswith(start)]
    return max(alike, key=lambda one: _is_subject(subject, one), default=subject)


def _attempts(command: str) -> list[_Attempt]:
    if "commit" not in command:
        return []
    calls = [(part, words) for part in shell.parts(command) if (words := _after_git(part))]
    found = []
    for at, (part, (name, *arguments)) in enumerate(calls):
        if name == "commit" and "--dry-run" not in arguments:
            quiet = any(re.fullmatch(r"--quiet|-[asn]*q[asnm]*", word) for word in arguments)
            silenced = ">" in part.redirections.replace(">&", "")
            silenced |= part.is_piped and not re.search(r"\| *(?:tail|head|tee|cat)\b", command)
            later = [words for _, words in calls[at + 1 :]]
            found.append(
                _Attempt(
                    part, (_message(arguments) or part.heredoc).strip(), quiet, silenced, later
                )
            )
    return found


def _after_git(part: shell.Part) -> list[str]:
    """Git may follow variables or a program that runs it, and has options of its own."""
    rest = iter(part.words[:1] if part.only_looks and part.words[:1] != ("git",) else part.words)
    if any(re.fullmatch(r"(?:.*/)?git(?:\.exe)?", word) for word in rest):
        for word in rest:
            if word in ("-C", "-c"):
                next(rest, None)
            elif not word.startswith("-"):
                return [word, *rest]
    return []


def _message(arguments: Sequence[str]) -> str:
    paragraphs, rest = [], iter(arguments)
    for word in rest:
        if re.fullmatch(r"-[a-zA-Z]*m|--message", word):
            paragraphs.append(next(rest, ""))
        elif attached := re.fullmatch(r"(?s)(?:--message=|-[aqsn]*m)(.+)", word):
            paragraphs.append(attached[1])
    return "\n\n".join(filter(None, map(str.strip, paragraphs)))

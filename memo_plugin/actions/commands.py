"""The commands that were really run, grouped, with those that passed first."""

import re
from dataclasses import dataclass, field

from memo_plugin.store.action_table import StoredAction
from memo_plugin.text import commits, related, shell, terms

#: Words of a question about commands that say nothing of which one.
_ASKING = "run running command commands use used here project repo way invoke execute usual"
#: A longer step is a script that was written for the moment.
_STEP_CHARS = 200


@dataclass
class Group:
    """The runs of one command, whatever folder each was started from and however it was piped."""

    command: str
    runs: list[StoredAction] = field(default_factory=list)

    @property
    def passed(self) -> list[StoredAction]:
        return [action for action in self.runs if action.passed]

    @property
    def example(self) -> StoredAction:
        return (self.passed or self.runs)[-1]


def _terms(text: str) -> set[str]:
    return {token.term for token in terms.tokens(text)}


def grouped(actions: list[StoredAction]) -> list[Group]:
    groups: dict[tuple[str, ...], Group] = {}
    for action in actions:
        steps = shell.steps(action.text)
        if steps and not any(map(_is_one_off, steps)):
            groups.setdefault(steps, Group("")).runs.append(action)
    for group in groups.values():
        # The shortest real spelling has the fewest filters, and still has any `cd` that it needs.
        group.command = min((action.text for action in group.passed or group.runs), key=len)
    return list(groups.values())


def _is_one_off(step: str) -> bool:
    return "<<" in step or len(step) > _STEP_CHARS or commits.is_commit(step)


def ranked(groups: list[Group], question: str) -> tuple[list[Group], bool]:
    """The groups that bear on a question, best first, and whether the first has all its words."""
    wanted = _terms(question) - terms.STOPS - _terms(_ASKING)
    held = {id(group): _held(wanted, group) for group in groups}
    found = [group for group in groups if held[id(group)] or not wanted]

    def rank(group: Group) -> tuple[bool, int, bool, int, int, int]:
        passed, is_git = (
            group.passed,
            all(step.startswith("git ") for step in shell.steps(group.command)),
        )
        sessions = len({action.session for action in passed})
        return bool(passed), held[id(group)], not is_git, sessions, len(passed), group.example.time

    found.sort(key=rank, reverse=True)
    return found, bool(found) and held[id(found[0])] == len(wanted)


def _verb(term: str) -> str:
    """People ask for the linter or the formatter, and commands say "lint" and "format".

    Their stems are "linter" and "formatt".
    """
    return re.sub(r"(?<=\w{4})(?:er|(?<=t)t)$", "", term)


def _held(wanted: set[str], group: Group) -> int:
    """How many of the words a command has. "test" is in pytest, and "lint" in eslint."""
    steps = " ".join(shell.steps(group.command)).lower()
    if not wanted:
        return 0
    own = _terms(steps)
    return sum(
        term in own
        or (len(term) > 3 and _verb(term) in steps)
        or (_verb(term) == "format" and "fmt" in own)
        or not own.isdisjoint(related.synonyms(term))
        for term in wanted
    )

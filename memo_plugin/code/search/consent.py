"""Which of a repository's commits Memo may retell. Git keeps them all, whatever Memo forgets."""

import os

from memo_plugin.store import repositories, withheld
from memo_plugin.store.withheld import commit_names, fingerprint
from memo_plugin.viewpoint import Viewpoint


class Consent:
    """The pauses, erasures and exclusions that bear on the caller's repository."""

    def __init__(self, view: Viewpoint) -> None:
        self._view, self._record = view, withheld.read(view.home)
        record, project = self._record, view.project
        erased = repositories.read(view.home).erased_until(
            record.projects, project.path, project.identity
        )
        self._erased_until = max(record.purged, erased)
        rules = self._erased_until, record.pauses, sorted(record.commits), view.settings.activity
        #: It changes whenever an answer below may.
        self.stamp = fingerprint(repr(rules), *view.settings.excluded_projects)

    def allows_path(self, path: str) -> bool:
        return not self._view.excludes(os.path.join(self._view.root, path))

    def allows_commit(self, name: str, time: int, message: str) -> bool:
        """``message`` is redacted. Git gives a time in whole seconds."""
        record, view = self._record, self._view
        if not view.settings.activity:
            return False
        if time <= self._erased_until or record.paused_between(time, time + 999):
            return False
        # A squashed commit lists the subjects of those that it was made from.
        lines = (line.removeprefix("* ") for line in message.split("\n"))
        if record.commits and not record.commits.isdisjoint(commit_names(name, *lines)):
            return False
        return not view.exclusion.named_in(message, view.root)

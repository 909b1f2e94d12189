"""What the calls of the DeepSeek Harness's own tools did, once they have ended."""

import re
from contextlib import suppress
from typing import Any, NamedTuple

import msgspec

from memo_plugin.hosts.readers.fields import absolute, first_string, string
from memo_plugin.model import Action, Json, Role
from memo_plugin.text.commands import runs_memo

SHELLS = ("bash", "pwsh")
_EDITORS = ("write", "edit", "str_replace_editor")
#: The tools whose results are looked at.
FOLLOWED = (*SHELLS, *_EDITORS, "ask_user_question", "exit_plan_mode")
#: The last line of a result. The shell that persists between calls has its own words.
_EXIT = re.compile(
    r"(?m)^\[(?:exit code:|Command finished with exit code|shell exited: code) (-?\d{1,10})\]$"
)
_UNFINISHED = re.compile(
    r"(?m)^(?:\[(?:still running after|timed out after|stopped:|(?:shell )?killed by signal"
    r"|shell exited\]|Command timed out)|started background job )"
)
#: The host's remarks come last, and within this many characters.
_REMARKS = 600
_FEEDBACK = "The user chose to keep planning; their feedback: "


def decoded(text: Any) -> Json | None:
    with suppress(msgspec.DecodeError, RecursionError):
        return msgspec.json.decode(text, type=dict)
    return None


class Ended(NamedTuple):
    """A call with its result. ``meta`` is the host's own record of that."""

    tool: str
    given: Json
    output: str
    failed: bool
    meta: Json

    def action(self, cwd: str | None) -> Action | None:
        """Its id and time are left for the reader to fill in."""
        # A command that exits with a status is no error to the host. One that it refuses is.
        if self.failed:
            return None
        return self._command(cwd) if self.tool in SHELLS else self._edit(cwd)

    def _command(self, cwd: str | None) -> Action | None:
        command, output = string(self.given.get("command")), self.output
        if command is None or runs_memo(command):
            return None
        tail = max(0, len(output) - _REMARKS)
        status = None if _UNFINISHED.search(output, tail) else 0
        for found in _EXIT.finditer(self.output, tail):
            if found.end() == len(self.output) or found[0].startswith("[shell"):
                status, output = int(found[1]), self.output[: found.start()]
        output = re.sub(r"(?m)^\[stderr\]\n|\A\(no output\)\n?\Z", "", output)
        folder = string(self.meta.get("cwd") or self.given.get("workdir"))
        cwd = absolute(folder, cwd) if folder else cwd
        return Action(
            kind="command", id="", time=0, cwd=cwd, command=command, exit=status, output=output
        )

    def _edit(self, cwd: str | None) -> Action | None:
        given, diffs = self.given, self.meta.get("diffs")
        if diffs is None and (self.tool not in _EDITORS or given.get("command") == "view"):
            return None
        name = string(self.meta.get("path") or given.get("file_path") or given.get("path"))
        if not (name and (path := absolute(name, cwd))):
            return None
        if diffs:
            # These have whole lines, and leave out what a rewritten file had before.
            old, new = (
                "\n".join(diff.get(side) or "" for diff in diffs) for side in ("oldText", "newText")
            )
        else:
            old = first_string(given, "old_string", "old_str")
            new = first_string(given, "new_string", "new_str", "content", "file_text")
        return Action(kind="edit", id="", time=0, cwd=cwd, path=path, old=old, new=new)

    def said(self) -> tuple[Role, str] | None:
        """The plan that the person approved, or what they answered to a plan or to questions."""
        if self.tool == "exit_plan_mode":
            if self.failed:
                return "user", self.output.partition(_FEEDBACK)[2]
            approved = self.output.startswith("Plan approved")
            return ("assistant", first_string(self.given, "plan")) if approved else None
        if self.tool != "ask_user_question" or self.failed:
            return None
        asked = {one["id"]: one["question"] for one in self.given.get("questions", ())}
        pairs = []
        for one in (decoded(self.output) or {}).get("answers", ()):
            if answer := "\n".join(filter(None, [*one.get("selected", ()), one.get("custom")])):
                pairs.append(f"> {asked.get(one['id'], '')}\n{answer}")
        return "user", "\n\n".join(pairs)

"""What the calls of Claude Code's own tools did, once they have ended."""

import re
from typing import Any, NamedTuple

from memo_plugin.hosts.claude_code.prompts import CLARIFY
from memo_plugin.hosts.readers.fields import absolute, string
from memo_plugin.model import Action, Json, Role
from memo_plugin.text.commands import runs_memo

SHELLS = ("Bash", "PowerShell")
_EDITORS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
#: The tools whose results are looked at.
FOLLOWED = (*SHELLS, *_EDITORS, "AskUserQuestion", "ExitPlanMode")
_EXIT = re.compile(r"(?:Error: )?Exit code (-?\d{1,10})\n?")
#: How a result begins when the host did not run the command at all.
_NOT_RUN = (
    "The user doesn't want",
    "<tool_use_error>",
    "Permission ",
    "[Request interrupted",
    "PreToolUse:",
    "Hook PreToolUse:",
    "This command requires approval",
    "This Bash command contains multiple operations",
    "Claude requested permissions",
)
_BACKGROUND = ("Command running in background", "Command did not complete within")


class Ended(NamedTuple):
    """A call with its result. ``details`` is the host's own record of that, if it wrote one."""

    tool: str
    given: Json
    result: Json
    details: Any

    @property
    def _output(self) -> str:
        content = self.result.get("content") or ""
        if isinstance(content, str):
            return content
        return "\n".join(block["text"] for block in content if block.get("type") == "text")

    def _detail(self, name: str) -> Any:
        return self.details.get(name) if isinstance(self.details, dict) else None

    def action(self, cwd: str | None) -> Action | None:
        """Its id and time are left for the reader to fill in."""
        if self.tool in SHELLS:
            return self._command()
        path = string(self.given.get("file_path") or self.given.get("notebook_path"))
        if self.tool not in _EDITORS or self.result.get("is_error") or not path:
            return None
        edits = self.given.get("edits") or [self.given]
        old = [string(edit.get("old_string")) for edit in edits]
        if self.tool == "Write":
            old = [string(self._detail("originalFile"))]
        new = [
            string(one.get("new_string") or one.get("content") or one.get("new_source"))
            for one in edits
        ]
        if path := absolute(path, cwd):
            old_text, new_text = "\n".join(filter(None, old)), "\n".join(filter(None, new))
            return Action(kind="edit", id="", time=0, path=path, old=old_text, new=new_text)
        return None

    def _command(self) -> Action | None:
        command, output = string(self.given.get("command")), self._output
        status: int | None = 0
        if self.result.get("is_error"):
            if output.startswith(_NOT_RUN):
                return None
            # Older versions give the output alone.
            found = _EXIT.match(output)
            status, output = (int(found[1]), output[found.end() :]) if found else (1, output)
        elif self._detail("backgroundTaskId") or output.startswith(_BACKGROUND):
            status, output = None, ""
        elif self.given.get("run_in_background"):
            status = None
        elif output.startswith("<persisted-output>"):
            # The model was shown only the start of a long output.
            output = string(self._detail("stdout")) or output
        if self._detail("interrupted"):
            status = None
        if command is None or runs_memo(command):
            return None
        return Action(kind="command", id="", time=0, command=command, exit=status, output=output)

    def said(self) -> tuple[Role, str] | None:
        """The plan that the person approved, or what they answered to the agent's questions."""
        if self.result.get("is_error"):
            if self.tool != "AskUserQuestion":
                return None
            # They may have answered some questions before asking to talk about the rest.
            listed = self._output.partition(CLARIFY)[2]
            return "user", _answered(dict(re.findall(r'(?m)^- "(.+)"\n  Answer: (.+)', listed)))
        if self.tool == "ExitPlanMode":
            # The person may have edited it before approving.
            plan = string(self._detail("plan")) or string(self.given.get("plan"))
            return "assistant", plan or self._output.partition("## Approved Plan:")[2].strip()
        if self.tool != "AskUserQuestion":
            return None
        answers = self._detail("answers")
        if not isinstance(answers, dict):
            answers = dict(re.findall(r'(?s)"(.+?)"="(.*?)"(?=, "|\.|$)', self._output[:20_000]))
        return "user", _answered(answers)


def _answered(answers: Json) -> str:
    return "\n\n".join(f"> {question}\n{answer}" for question, answer in answers.items() if answer)

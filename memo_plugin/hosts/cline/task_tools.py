"""What a task's commands and edits did. The extensions report both in prose."""

import re
from collections.abc import Iterator

from memo_plugin.hosts.cline.task_xml import Use, inside
from memo_plugin.hosts.readers.conversation import Conversation
from memo_plugin.hosts.readers.fields import first_string, string
from memo_plugin.model import Json

_EDITORS = {"write_to_file", "replace_in_file", "apply_diff", "insert_content", "edit"}
_EDITORS |= {"search_and_replace", "search_replace", "edit_file"}
_SAVED = re.compile(
    r"successfully (?:saved|applied|inserted)|^The user made the following updates"
    r'|<operation>|"operation": ?"(?:created|modified)"|^Successfully ',
    re.MULTILINE,
)
_FAILED = re.compile(r'The tool execution failed|The user denied|\{"status":"(?:error|denied)"')
_ENDED = re.compile(r"Command (?:executed|failed)")
_STATUS = re.compile(r"[Ee]xit code:? (-?\d+)")
_OUTPUT = re.compile(r"(?m)^(?:Output|Preview):\n")
_MARKER = re.compile(r"[<-]{3,} SEARCH>?|={3,}|[>+]{3,} REPLACE>?")
#: Roo puts these between a block's first marker and its text.
_POSITION = re.compile(r":(?:start|end)_line: ?\d+|-------")


def tell(conversation: Conversation, use: Use, result: str, ended: int | None) -> None:
    """``result`` is empty for a call that has none yet, or that failed."""
    arguments = use.arguments
    if use.name == "execute_command" and (command := string(arguments.get("command"))):
        if not _ENDED.match(result):
            conversation.began(use.id, command, use.time)
            return
        head, *output = _OUTPUT.split(result, maxsplit=1)
        status = int(found[1]) if (found := _STATUS.search(head)) else None
        conversation.ran(
            use.id, command, use.time, exit=status, output="".join(output), ended=ended
        )
    elif _FAILED.match(result) or not _SAVED.search(result):
        return
    elif use.name == "apply_patch":
        conversation.patched(use.id, first_string(arguments, "patch", "input"), use.time)
    elif use.name in _EDITORS:
        for number, (path, old, new) in enumerate(_edits(arguments)):
            conversation.edited(f"{use.id} {number}", path, use.time, old=old, new=new)


def _edits(arguments: Json) -> Iterator[tuple[str, str, str]]:
    for file in first_string(arguments, "args").split("<file>")[1:]:
        if path := inside(file, "path"):
            yield path.strip(), *_replaced(file)
    if path := first_string(arguments, "path", "file_path", "absolutePath").strip():
        if diff := first_string(arguments, "diff"):
            yield path, *_replaced(diff)
        else:
            old = first_string(arguments, "old_string", "search")
            yield path, old, first_string(arguments, "new_string", "replace", "content")


def _replaced(diff: str) -> tuple[str, str]:
    """The lines that SEARCH/REPLACE blocks look for, and those that they put there."""
    old: list[str] = []
    new: list[str] = []
    side = None
    for line in diff.splitlines():
        if _MARKER.fullmatch(line.strip()):
            side = old if "SEARCH" in line else None if "REPLACE" in line else new
        elif side is not None and not _POSITION.fullmatch(line):
            side.append(line)
    return "\n".join(old), "\n".join(new)

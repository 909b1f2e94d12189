"""All that Memo knows of each host. A host's module has a ``SOURCE`` and a ``HOST``.

Every search loads all of them, and a hook loads one. So they compile no pattern and import no
heavy library until it is needed.
"""

from importlib import import_module
from keyword import iskeyword
from types import ModuleType

#: The modules, in the order in which ``memo setup`` goes through them.
BUILT_IN = (
    "dsh",
    "claude_code",
    "codex",
    "cursor",
    "vscode",
    "cline",
    "continue_",
    "opencode",
    "kilo",
    "gemini",
    "qwen",
    "copilot",
    "pi",
    "kimi",
    "kimi_cli",
    "aider",
    "goose",
    "zed",
    "roo",
)


def built_in(name: str) -> ModuleType | None:
    """The module of the host with this name, if Memo has one."""
    module = name.replace("-", "_") + ("_" if iskeyword(name) else "")
    return import_module(f"{__name__}.{module}") if module in BUILT_IN else None

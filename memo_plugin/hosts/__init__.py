"""One package for each host, written as an outside plugin would be."""

#: The packages, in the order in which ``memo setup`` goes through them.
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
    "aider",
    "goose",
    "zed",
    "roo",
)

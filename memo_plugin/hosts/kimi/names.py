"""The names by which Kimi's sessions are known."""

#: The source of Kimi CLI's sessions.
CLI = "kimi-cli"
#: The agent that the person talks to.
MAIN = "main"


def agent_session(session: str, agent: str) -> str:
    """Memo's id for one agent of a session. Kimi numbers subagents afresh in each session."""
    return session if agent == MAIN else f"{session}:{agent}"

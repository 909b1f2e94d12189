"""What a shared session is called on the server and in colleagues' homes. Its host's id stays."""

from memo_plugin.store.withheld import fingerprint


def sent(project: str, host: str, session: str) -> str:
    return fingerprint(project, host, session)


def received(project: str, member: str, sent_name: str) -> str:
    """The id that replies give it."""
    return f"{member}:{fingerprint(project, member, sent_name)[:12]}"

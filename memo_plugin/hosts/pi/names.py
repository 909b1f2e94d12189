"""How pi names its logs: ``<time>_<id>.jsonl``."""


def session_in(name: str) -> str | None:
    """The id in the name of a log. It may itself hold underscores."""
    return name.removesuffix(".jsonl").partition("_")[2] or None

"""What is kept of a commit or a section. It is apart so that a warm search imports no reader."""

import msgspec


class Writing(msgspec.Struct, array_like=True, gc=False, frozen=True):
    """A commit's message, or a section of a Markdown file. Its texts are redacted."""

    #: The hash of the commit, or of the file's content.
    name: str
    title: str
    text: str
    #: When a commit was authored, in epoch milliseconds.
    time: int = 0
    #: Where a section is. A commit has no path.
    path: str = ""
    line: int = 0

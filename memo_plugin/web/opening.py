"""Opening the page in a browser, whose command line every account of the machine can read."""

import html
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

#: How long a browser has to start and read the file.
_SECONDS = 120


@contextmanager
def opened(address: str) -> Iterator[None]:
    """The browser gets the name of a file that only this account can read, which leads on."""
    # A browser from a snap reads neither the temporary folder nor a hidden one.
    parent = Path.home() if Path("/snap/bin").is_dir() else None
    folder = tempfile.TemporaryDirectory(prefix="memo-ui-", dir=parent, ignore_cleanup_errors=True)
    with folder:
        (page := Path(folder.name, "open.html")).touch(0o600)
        target = html.escape(address)
        page.write_text(
            f'<!doctype html>\n<meta http-equiv="refresh" content="0; url={target}">\n'
            f'<title>Memo</title>\n<a href="{target}">Open Memo</a>\n'
        )
        # Some browsers do not return until they are closed.
        threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()
        (removal := threading.Timer(_SECONDS, folder.cleanup)).start()
        try:
            yield
        finally:
            removal.cancel()

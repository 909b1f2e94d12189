"""Changing the user's settings."""

from memo_plugin import files
from memo_plugin.store.home import Home


def switch(home: Home, key: str, on: bool) -> None:
    """Set one key, keeping the rest of the file as it is."""
    import tomlkit

    path = home.config
    with files.locked(home.locks / "config.lock"):
        document = tomlkit.parse(path.read_bytes().decode("utf-8-sig") if path.exists() else "")
        document[key] = on
        files.write(path, tomlkit.dumps(document).encode())

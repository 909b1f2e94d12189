"""The folder that holds everything Memo stores."""

import os
from contextlib import suppress
from pathlib import Path

import msgspec

from memo_plugin import files
from memo_plugin.errors import Invalid, PluginFault, Unavailable
from memo_plugin.model import Source


def default_path() -> Path:
    if chosen := os.environ.get("MEMO_HOME"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_data_path("memo", appauthor=False)


def too_new(path: Path) -> Unavailable:
    return Unavailable(
        f"{path} was written by a newer Memo.", culprit=path, hint="Upgrade Memo to use it."
    )


class Home:
    """The paths in a home. Making one creates the folder."""

    def __init__(self, path: str | os.PathLike[str] | None = None) -> None:
        self.path = Path(os.path.abspath(os.path.expanduser(path or default_path())))
        self.archive = self.path / "archive.db"
        self.index = self.path / "index"
        self.vectors = self.path / "vectors"
        self.document_index = self.path / "document-index"
        self.document_vectors = self.path / "document-vectors"
        self.notes = self.path / "notes.jsonl"
        self.config = self.path / "config.toml"
        self.withheld = self.path / "withheld.json"
        self.projects = self.path / "projects.json"
        self.dismissed = self.path / "dismissed.txt"
        self.served = self.path / "served.log"
        self.membership = self.path / "team" / "membership.json"
        self.locks = self.path / "locks"
        self._folders = self.path / "sources.json"
        if not self.locks.is_dir():
            self._create()

    def _create(self) -> None:
        try:
            self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.locks.mkdir(mode=0o700, exist_ok=True)
        except OSError as error:
            if os.path.exists(self.archive):
                return  # a read-only copy without its empty folders can still be searched
            raise Unavailable(
                f"Cannot create Memo's home at {self.path}: {error.strerror}.",
                culprit=self.path,
                hint="Set MEMO_HOME to a folder that you can write to.",
            ) from None
        with suppress(OSError):  # not ours to change, or a file system without modes
            self.path.chmod(0o700)

    def _recorded(self) -> dict[str, list[str]]:
        try:
            return msgspec.json.decode(self._folders.read_bytes(), type=dict[str, list[str]])
        except FileNotFoundError:
            return {}
        except (msgspec.DecodeError, UnicodeError) as error:
            raise Invalid(
                f"{self._folders} is not valid: {error}.",
                culprit=self._folders,
                hint="Delete it and run `memo setup` again.",
            ) from None

    def switch(self, setting: str, on: bool) -> None:
        """Set one key of ``config.toml``, keeping the rest of the file as it is."""
        import tomlkit

        with files.locked(self.locks / "config.lock"):
            old = self.config.read_bytes().decode("utf-8-sig") if self.config.exists() else ""
            document = tomlkit.parse(old)
            document[setting] = on
            files.write(self.config, tomlkit.dumps(document).encode())

    def folders(self, source: Source) -> list[Path]:
        """Where a source's logs lie: what setup recorded, and what the environment says."""
        found = [Path(folder) for folder in self._recorded().get(source.name, [])]
        found += [current_folder(source), *_further(source)]
        if source.in_project:
            found.append(default_folder(source))  # the projects' logs are counted under it
        return list(dict.fromkeys(found))

    def record(self, sources: list[Source]) -> None:
        """Hosts strip environment variables, so their children must find the folders here."""
        with files.locked(self.locks / "sources.lock"):
            recorded = self._recorded()
            for source in sources:
                known = recorded.setdefault(source.name, [])
                folders = [current_folder(source)]
                with suppress(PluginFault):  # each sync tells of it
                    folders += _further(source)
                known += [
                    str(one)
                    for one in dict.fromkeys(folders)
                    if one.exists() and str(one) not in known
                ]
            files.remove_drafts(self._folders)
            files.write(self._folders, msgspec.json.format(msgspec.json.encode(recorded)) + b"\n")


def current_folder(source: Source) -> Path:
    return _resolved(os.environ.get(source.variable or "") or source.folder)


def default_folder(source: Source) -> Path:
    """Where the host keeps its logs when no variable moves them."""
    return _resolved(source.folder)


def _further(source: Source) -> list[Path]:
    try:
        return [_resolved(folder) for folder in source.more_folders()]
    except Exception as error:  # a plugin's fault
        raise PluginFault(
            f"The source {source.name} could not name its folders ({type(error).__name__}).",
            culprit=source.name,
            hint="Mend or uninstall its plugin",
        ) from error


def _resolved(folder: str | Path) -> Path:
    return Path(os.path.realpath(os.path.expanduser(folder)))

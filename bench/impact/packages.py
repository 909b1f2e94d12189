"""The pinned packages that ``memo_impact`` is measured on, each as a git tree with an oracle."""

import shutil
import subprocess
import sys
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.impact.oracles import Oracle, python, typescript


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    language: str = "Python"
    #: Memo's resolvers are never tuned on it.
    held_out: bool = False
    #: What its test suite imports.
    needs: tuple[str, ...] = ()


PACKAGES = (
    Package("click", "8.1.7"),
    Package("jinja2", "3.1.4", needs=("markupsafe==3.0.2",)),
    Package("marshmallow", "3.23.1", held_out=True, needs=("simplejson==3.19.3",)),
    Package("rxjs", "7.8.1", "TypeScript"),
    Package("immer", "10.1.1", "TypeScript", held_out=True),
)
_COMPILER = Package("typescript", "5.6.3", "TypeScript")


def _run(*command: str | Path, cwd: Path | None = None) -> None:
    subprocess.run(command, cwd=cwd, check=True, stdout=subprocess.DEVNULL)


def _pip(*arguments: str | Path) -> None:
    _run(sys.executable, "-m", "pip", *arguments, "--quiet", "--no-deps")


def track(root: Path) -> None:
    _run("git", "init", "--quiet", cwd=root)
    _run("git", "add", ".", cwd=root)


def _fetch(package: Package, target: Path, part: str = "") -> None:
    """Unpack the package's source, or one folder of it, as ``target``."""
    name, version = package.name, package.version
    with TemporaryDirectory(dir=target.parent) as temporary:
        folder = Path(temporary)
        if package.language == "Python":
            _pip("download", "--no-binary", name, "--dest", folder, f"{name}=={version}")
        else:
            _run("npm", "pack", "--silent", f"{name}@{version}", cwd=folder)
        with tarfile.open(next(folder.iterdir())) as archive:
            archive.extractall(folder / "unpacked", filter="data")
        shutil.move(next((folder / "unpacked").iterdir()) / part, target)


@contextmanager
def opened(package: Package, work: Path) -> Iterator[tuple[Path, Oracle]]:
    """The package's root and oracle. Whatever ``work`` does not hold yet is made."""
    cache = work / f"{package.name}-{package.version}"
    root, libraries = cache / "tree", cache / "libraries"
    cache.mkdir(parents=True, exist_ok=True)
    if not root.exists():
        # An npm package's other folders are compiled copies of src/.
        _fetch(package, root, "" if package.language == "Python" else "src")
    if not (root / ".git").exists():
        track(root)
    if package.language == "Python":
        if package.needs and not libraries.exists():
            _pip("install", "--target", libraries, *package.needs)
        with python.oracle(root, libraries, cache) as oracle:
            yield root, oracle
    else:
        compiler = work / f"{_COMPILER.name}-{_COMPILER.version}"
        if not compiler.exists():
            _fetch(_COMPILER, compiler)
        yield root, typescript.oracle(root, compiler, cache)

"""The pinned packages that ``memo_impact`` is measured on, each as a git tree with an oracle."""

import importlib.util
import platform
import shutil
import subprocess
import sys
import sysconfig
import tarfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from bench.impact.oracles import Oracle, go, python, typescript


@dataclass(frozen=True)
class Package:
    name: str
    #: Empty for a part of the standard library, which has the version of what is installed.
    version: str = ""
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
    Package("email"),
    Package("text/template", language="Go"),
    Package("database/sql", language="Go", held_out=True),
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


def lacking(package: Package) -> str | None:
    """Why the package cannot be measured on this machine."""
    if package.language == "Go":
        return None if shutil.which("go") else "`go` is not on PATH. Install Go 1.23 or later."
    if package.version:
        return None
    tests = f"test.test_{package.name}"
    if importlib.util.find_spec("test") and importlib.util.find_spec(tests):
        return None
    return f"This Python was installed without `{tests}`. Use one that has its test suite."


def versioned(package: Package) -> Package:
    if package.version:
        return package
    if package.language == "Go":
        return replace(package, version=go.setting("GOVERSION").split()[0].removeprefix("go"))
    return replace(package, version=platform.python_version())


def _copy_go(name: str, target: Path) -> None:
    """A package of Go's library, as a module of its own with the same import path."""
    shutil.copytree(Path(go.setting("GOROOT"), "src", name), target)
    (target / "go.mod").write_text(f"module {name}\n")


def _copy_python(name: str, target: Path) -> None:
    """A package of Python's library and its tests, laid out as the other packages are."""
    library, tests = Path(sysconfig.get_path("stdlib")), f"test_{name}"
    compiled = shutil.ignore_patterns("__pycache__")
    shutil.copytree(library / name, target / "src" / name, ignore=compiled)
    shutil.copytree(library / "test" / tests, target / "tests" / tests, ignore=compiled)
    (target / "tests" / "__init__.py").touch()
    for file in (target / "tests").rglob("*.py"):
        # The tests import their shared helpers by full name, which would reach the originals.
        text = file.read_bytes().replace(f"test.{tests}".encode(), f"tests.{tests}".encode())
        file.write_bytes(text)


def _place(package: Package, root: Path) -> None:
    if package.version:
        # An npm package's other folders are compiled copies of src/.
        _fetch(package, root, "" if package.language == "Python" else "src")
        return
    # An interrupted copy must not pass for a whole one on the next run.
    with TemporaryDirectory(dir=root.parent) as temporary:
        copy = _copy_go if package.language == "Go" else _copy_python
        copy(package.name, Path(temporary, "tree"))
        Path(temporary, "tree").rename(root)


@contextmanager
def opened(package: Package, work: Path) -> Iterator[tuple[Path, Oracle]]:
    """The package's root and oracle. Whatever ``work`` does not hold yet is made."""
    cache = work / f"{package.name.replace('/', '-')}-{versioned(package).version}"
    root, libraries = cache / "tree", cache / "libraries"
    cache.mkdir(parents=True, exist_ok=True)
    if not root.exists():
        _place(package, root)
    if not (root / ".git").exists():
        track(root)
    if package.language == "Python":
        if package.needs and not libraries.exists():
            _pip("install", "--target", libraries, *package.needs)
        with python.oracle(root, libraries, cache) as oracle:
            yield root, oracle
    elif package.language == "Go":
        yield root, go.oracle(root, package.name, cache)
    else:
        compiler = work / f"{_COMPILER.name}-{_COMPILER.version}"
        if not compiler.exists():
            _fetch(_COMPILER, compiler)
        yield root, typescript.oracle(root, compiler, cache)

"""Memo works when it is installed outside the checkout."""

import json
import os
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]


def run(*command, cwd=None):
    env = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(
        command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def source(tmp_path):
    """A copy of the checkout, with what is not committed yet."""
    copy = tmp_path / "source"
    for folder in ("memo_plugin", "patches"):
        shutil.copytree(ROOT / folder, copy / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for file in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / file, copy)
    return copy


def wheel(source):
    # By way of the source distribution, so that it too is shown to be complete.
    run(sys.executable, "-m", "build", "--no-isolation", source)
    [built] = (source / "dist").glob("*.whl")
    return built


def git_url(source):
    run("git", "init", "--quiet", cwd=source)
    run("git", "add", ".", cwd=source)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    run("git", *author, "commit", "--quiet", "--message", "Add Memo", cwd=source)
    return f"git+{source.as_uri()}"


def environment(folder):
    """A venv that borrows this one's packages, but not the link to the checkout among them."""
    venv.create(folder, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
    Path(paths["purelib"], "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    return Path(paths["scripts"])


@pytest.mark.parametrize("package", [wheel, git_url])
def test_demo_and_setup_work_once_installed(package, source, tmp_path):
    scripts = environment(tmp_path / "venv")
    python, memo = scripts / "python", scripts / "memo"
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check"]
    run(python, "-m", "pip", "install", "--ignore-installed", *offline, package(source))
    source.rename(tmp_path / "gone")

    installed = Path(run(python, "-c", "import memo_plugin; print(*memo_plugin.__path__)").strip())
    assert installed.resolve().is_relative_to((tmp_path / "venv").resolve())
    bundle = {path.name for path in (ROOT / "patches").iterdir() if path.is_file()}
    assert bundle <= {path.name for path in (installed / "patches").iterdir()}
    page = {path.name for path in (ROOT / "memo_plugin/web/static").iterdir()}
    assert page == {path.name for path in (installed / "web/static").iterdir()}

    assert "Serializable transactions" in run(memo, "demo")

    [outcome] = json.loads(run(memo, "setup", "dsh", "--json"))["hosts"]
    assert outcome["status"] == "changed"
    written = "".join(Path(edit["path"]).read_text("utf-8") for edit in outcome["edits"])
    assert str(scripts) in written
    assert str(ROOT / "patches") not in written
    assert "already set up" in run(memo, "setup", "dsh")

"""The rules of the layout that import-linter cannot see."""

import pkgutil
import re
from pathlib import Path

import memo_plugin
from memo_plugin import hosts
from memo_plugin.plugins import Plugins

PACKAGE = Path(memo_plugin.__file__).parent


def test_sql_is_only_in_the_store_and_the_hosts_readers():
    def runs_sql(path):
        return re.search(r"\.execute(many|script)?\(", path.read_text("utf-8"))

    floors = {
        path.relative_to(PACKAGE).parts[0] for path in filter(runs_sql, PACKAGE.rglob("*.py"))
    }
    assert "store" in floors and floors <= {"store", "hosts", "team"}


def test_every_host_is_listed_and_found_by_its_name():
    modules = {module.name for module in pkgutil.iter_modules(hosts.__path__)}
    assert modules - {"config", "hook", "plugin", "readers"} == set(hosts.BUILT_IN)
    for name, host in Plugins().hosts.items():
        assert hosts.built_in(name).HOST is host


def test_no_front_end_opens_the_archive():
    opening = re.compile(r"\.archive\b|\.(reading|writing)\(|\.history\.view\(")
    files = [
        path
        for name in ("cli", "mcp", "web", "hooks", "dsh")
        for path in (PACKAGE / name).rglob("*.py")
    ]
    assert len(files) > 30
    assert [path.name for path in files if opening.search(path.read_text("utf-8"))] == []


def test_the_folders_of_tests_are_named_for_packages():
    crosscutting = {"bench", "faults", "homes", "manual", "real"}
    folders = {path.parent.name for path in Path(__file__).parent.glob("*/test_*.py")}
    assert {name for name in folders - crosscutting if not (PACKAGE / name).is_dir()} == set()

import os
import subprocess
import sys
import threading
import time

import msgspec
import pytest

from memo_plugin.code.search import lookup, word_index
from memo_plugin.code.worktree import cache, disk, entries, listing, workspace
from memo_plugin.code.worktree.workspace import Workspaces
from memo_plugin.errors import Cancelled, MemoError
from memo_plugin.plugins import Plugins
from memo_plugin.rank.ranking import Options
from memo_plugin.store import projects
from memo_plugin.store.home import Home

KEY = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def git(folder, *arguments):
    identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
    subprocess.run(["git", "-C", folder, *identity, *arguments], check=True, capture_output=True)


def write(root, files):
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content.encode() if isinstance(content, str) else content)


def commit(root):
    git(root, "add", ".")
    git(root, "commit", "-m", "files")


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "project").mkdir()
    return tmp_path / "project"


@pytest.fixture
def repo(folder):
    git(folder, "init")
    return folder


@pytest.fixture(params=["repo", "folder"])
def root(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def opened(home):
    """Makes a ``Workspaces``, as a new process would."""
    made = []

    def opened(languages=None):
        languages = Plugins().languages if languages is None else languages
        made.append(Workspaces(Home(home), lambda: languages))
        return made[-1]

    yield opened
    for spaces in made:
        spaces.close()


@pytest.fixture
def view(opened):
    shared = opened()
    return lambda root, spaces=shared: spaces.tree(projects.worktree(str(root)), seconds=None)


@pytest.fixture
def settled(monkeypatch):
    """Trust states at once, as if the files were old."""
    monkeypatch.setattr(disk, "settled", lambda known, seen: True)


@pytest.fixture
def examined(monkeypatch):
    paths, examine = [], entries.examine
    monkeypatch.setattr(entries, "examine", lambda *a: paths.append(a[1]) or examine(*a))
    return paths


def stored(home):
    return [path for path in (home / "code").rglob("*") if path.is_file()]


def symbols(tree, query, limit=10):
    return [hit.symbol for hit in lookup.search(tree, query, Options(limit), 200).hits]


def test_files_words_and_definitions(root, view):
    write(root, {"a/cart.py": "def total():\n    pass\n", "b.yaml": "run: total", "c": "subtotal"})
    tree = view(root)
    assert tree.paths == {"a/cart.py", "b.yaml", "c"}
    assert tree.mentioning("total") == ["a/cart.py", "b.yaml"]
    assert (tree.defining("total"), list(tree.names())) == (["a/cart.py"], ["total"])
    assert tree.facts("a/cart.py").definitions[0].name == "total"
    assert tree.language("a/cart.py").name == "python"
    assert tree.facts("b.yaml") is tree.language("b.yaml") is tree.indexing is None
    assert (tree.source("c"), tree.warnings, tree.skipped) == (b"subtotal", [], {})


def test_words_beside_and_beyond_ascii_are_never_missed(folder, view):
    latin = "größe".encode("latin-1")
    write(folder, {"a": "\ufefftotal", "b": "“total”", "c": "größe 总计 $el", "d": latin})
    tree = view(folder)
    assert tree.mentioning("total") == ["a", "b"]
    assert tree.mentioning("größe") == ["c", "d"]
    assert tree.mentioning("总计") == tree.mentioning("$el") == ["c"]
    assert tree.mentioning("") == []


def test_gitignore_files_are_honoured(root, view):
    rules = {".gitignore": "*.log\nbuild/\n!\n", "sub/.gitignore": "!keep.log\n/own\n"}
    names = ["a.log", "build/x", "sub/keep.log", "sub/own", "sub/deep/own", "own"]
    write(root, rules | dict.fromkeys(names, "x"))
    assert view(root).paths == {*rules, "sub/keep.log", "sub/deep/own", "own"}


def test_tracked_files_count_though_ignored_and_deleted_ones_do_not(repo, view):
    write(repo, {"build/kept": "x", "gone": "x"})
    commit(repo)
    write(repo, {".gitignore": "build/", "build/other": "x"})
    (repo / "gone").unlink()
    assert view(repo).paths == {".gitignore", "build/kept"}


def test_submodules_and_nested_repositories_are_listed_but_not_other_worktrees(repo, view):
    for name in ("module", "nested"):
        write(repo / name, {"a": "x", ".gitignore": "b", "b": "x"})
        git(repo / name, "init")
        commit(repo / name)
    git(repo, "add", "module")
    write(repo, {"top": "first"})
    git(repo, "add", "top")
    git(repo, "commit", "-m", "module")
    git(repo, "worktree", "add", "trees/other")
    write(repo, {"trees/other/top": "second"})
    inner = {f"{name}/{file}" for name in ("module", "nested") for file in ("a", ".gitignore")}
    assert view(repo).paths == {"top", *inner}
    assert view(repo).mentioning("second") == []
    assert view(repo / "trees/other").mentioning("second") == ["top"]


def test_git_runs_no_configured_program_and_ignores_the_environment(repo, view, monkeypatch):
    write(repo, {"a": "x", "hook": f"#!/bin/sh\ntouch {repo}/ran\n"})
    (repo / "hook").chmod(0o755)
    commit(repo)
    git(repo, "config", "core.fsmonitor", str(repo / "hook"))
    (repo / "empty").mkdir()
    monkeypatch.setenv("GIT_DIR", str(repo / "nowhere"))
    tree = view(repo)
    assert (tree.paths, tree.warnings) == ({"a", "hook"}, [])
    assert not (repo / "ran").exists()


def test_without_git_the_folder_is_walked(repo, view, monkeypatch):
    write(repo, {"a": "x", "b": "x", ".gitignore": "b"})
    monkeypatch.setenv("PATH", "")
    tree = view(repo)
    assert tree.paths == {"a", ".gitignore"}
    assert "git could not list" in tree.warnings[0]


@pytest.mark.skipif(sys.platform != "linux", reason="needs FIFOs and any bytes as names")
def test_links_fifos_and_odd_names(root, view, tmp_path):
    odd = ["-x", "a b\n.py", ":(glob)*/y", "é.py"]
    write(tmp_path, {"outside/a": "private"})
    write(root, dict.fromkeys([*odd, "sub/a", os.fsdecode(b"\xff")], "x"))
    if (root / ".git").exists():
        commit(root)
    before = view(root)
    (root / "sub/a").unlink()
    (root / "sub").rmdir()
    (root / "sub").symlink_to(tmp_path / "outside")
    (root / "link").symlink_to(tmp_path / "outside/a")
    os.mkfifo(root / "pipe.py")
    tree = view(root)
    assert (tree.paths, tree.skipped["links"], tree.mentioning("private")) == (set(odd), 2, [])
    assert tree.skipped["unreadable"] >= 1
    assert before.source("sub/a") == tree.source("../outside/a") == tree.source("link") == b""


def test_skipped_files_are_counted_and_still_hedge(root, view):
    files = {
        "image.png": b"\x89PNG\0\0total",
        "app.js": "total();" * 1000,
        "package-lock.json": "{}",
        "api.go": "// Code generated by protoc. DO NOT EDIT.\ntotal()",
        "node_modules/x/index.js": "x",
        "env/pyvenv.cfg": "x",
        "data.csv": "x\n" * entries.MAX_FILE_BYTES + "total",
        "maker.py": 'HEADER = "DO NOT EDIT"',
    }
    write(root, files)
    tree = view(root)
    assert (tree.paths, tree.mentioning("total")) == ({"maker.py"}, [])
    assert tree.skipped == {"binary": 1, "generated": 5, "oversized": 1}
    assert tree.skipped_mentioning("total") == ["api.go", "app.js", "data.csv"]
    assert tree.skipped_mentioning("tot") == []


def test_what_is_no_project_is_refused(folder, view, monkeypatch):
    write(folder, dict.fromkeys("abcd", "x"))
    monkeypatch.setattr(listing, "MAX_IN_FOLDER", 3)
    for place in (folder, os.path.expanduser("~"), folder.anchor):
        with pytest.raises(MemoError, match="too large to be a project"):
            view(place)
    with pytest.raises(MemoError, match="not a folder"):
        view(folder / "missing")


def test_a_home_inside_the_project_is_left_out(folder):
    write(folder, {"a": "x"})
    spaces = Workspaces(Home(folder / "memo"), dict)
    assert [spaces.tree(str(folder), seconds=None).paths for _ in range(2)] == [{"a"}] * 2


def test_an_unchanged_tree_is_the_same_view_and_asks_git_nothing(repo, view, settled, monkeypatch):
    write(repo, {"a.py": "x = 1"})
    tree = view(repo)
    os.utime(repo / "a.py", (1, 1))
    monkeypatch.setattr(subprocess, "run", None)
    assert view(repo) is tree


def test_changes_are_seen_when_the_listing_is_trusted(root, view):
    write(root, {"a.py": "def one(): pass", ".gitignore": "*.log\n", "logs/x.log": "x"})
    (root / "empty/deep").mkdir(parents=True)
    steps = [
        ({"empty/deep/b": "x"}, "empty/deep/b"),
        ({"logs/c": "x"}, "logs/c"),
        ({".gitignore": "*.tmp\n"}, "logs/x.log"),
    ]
    for files, appears in steps:
        time.sleep(0.06)  # past the tick, so that the next listing is trusted
        assert appears not in view(root).paths
        write(root, files)
        assert appears in view(root).paths
    (root / "a.py").rename(root / "b.py")
    assert view(root).defining("one") == ["b.py"]


def test_an_edit_that_keeps_size_and_time_is_seen(folder, view, monkeypatch):
    write(folder, {"a.py": "def one(): pass"})
    time.sleep(0.06)
    old, status = view(folder), (folder / "a.py").stat()
    write(folder, {"a.py": "def two(): pass"})
    os.utime(folder / "a.py", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert (list(old.names()), list(view(folder).names())) == (["one"], ["two"])
    # Within one tick of the clock, nothing about the file tells of the edit.
    frozen = (15, 1, time.time_ns() + 10**12, 1)
    monkeypatch.setattr(disk, "state", lambda path: frozen)
    view(folder)
    write(folder, {"a.py": "def six(): pass"})
    assert list(view(folder).names()) == ["six"]


def test_another_process_reads_only_what_changed(folder, view, opened, settled, examined):
    write(folder, {"a.py": "def one(): pass", "b.py": "x = 1", "c.txt": "x"})
    view(folder)
    write(folder, {"b.py": "xy = 1"})
    examined.clear()
    assert list(view(folder, opened()).names()) == ["one", "xy"]
    assert examined == ["b.py"]
    python = Plugins().languages["python"]
    view(folder, opened({"python": msgspec.structs.replace(python, version=99)}))
    assert examined == ["b.py", "a.py", "b.py"]


@pytest.mark.parametrize("place", [0, 0.01, 0.3, 0.6, 0.99, None])
def test_damage_means_a_rebuild(folder, view, opened, home, settled, place):
    write(folder, {"a.py": "def send_invoice(): pass", "a.md": "# Invoices"})
    expected = symbols(view(folder), "send invoice")
    for path in stored(home):
        data = bytearray(path.read_bytes())
        if place is not None:
            data[int(place * len(data))] ^= 0xFF
        path.write_bytes(data if place is not None else b"")
    assert symbols(view(folder, opened()), "send invoice") == expected
    assert expected == ["send_invoice", "Invoices"]


def test_packs_do_not_pile_up(folder, view, opened, home, settled):
    write(folder, {f"{number}.txt": "x" for number in range(40)})
    for number in range(cache.MAX_PACKS + 5):
        write(folder, {"a.txt": "word" + "s" * number})
        view(folder)
    assert len(stored(home)) < cache.MAX_PACKS
    assert view(folder, opened()).mentioning("word" + "s" * number) == ["a.txt"]


def test_a_cache_that_cannot_be_written_is_a_warning(folder, view, home):
    write(folder, {"a.py": "def one(): pass"})
    write(home, {"code": "in the way"})
    tree = view(folder)
    assert symbols(tree, "one") == ["one"]
    assert "could not be saved" in tree.warnings[0]


def test_a_broken_grammar_leaves_the_words(folder, view, opened):
    write(folder, {"a.py": "def one(): pass"})
    python = Plugins().languages["python"]
    broken = msgspec.structs.replace(python, name="broken", grammar=lambda: 1 / 0)
    tree = view(folder, opened({"broken": broken}))
    assert (tree.facts("a.py"), tree.mentioning("one")) == (None, ["a.py"])
    assert "a.py" in tree.warnings[0]


def test_a_long_build_answers_early_and_is_saved(folder, view, opened, settled, monkeypatch):
    write(folder, {"a.py": "def one(): pass", "b.py": "def two(): one()", "c.py": ""})
    reached, release, examine, read = threading.Event(), threading.Event(), entries.examine, []

    def slow(*arguments):
        read.append(arguments[1])
        if arguments[1] == "b.py":
            reached.set()
            release.wait(60)
        return examine(*arguments)

    monkeypatch.setattr(entries, "examine", slow)
    monkeypatch.setattr(workspace, "BATCH_SECONDS", 0)
    spaces, other, steps = opened(), opened(), []
    try:
        spaces.tree(str(folder), seconds=0)
        assert reached.wait(60)
        tree = spaces.tree(str(folder), seconds=0, progress=lambda *step: steps.append(step))
        assert [tree.indexing] == steps == [(1, 3)]
        assert (tree.mentioning("one"), tree.facts("b.py")) == (["a.py", "b.py"], None)
        with pytest.raises(Cancelled):
            spaces.tree(str(folder), seconds=None, cancelled=lambda: True)
        assert other.tree(str(folder), seconds=0).defining("one") == ["a.py"]
    finally:
        release.set()
    assert view(folder, spaces).defining("two") == ["b.py"]
    assert read.count("a.py") == 1


def test_several_processes_build_one_tree(folder, view, home, opened, examined):
    write(folder, {f"m{number}.py": f"def f{number}(): pass" for number in range(300)})
    script = (
        "import sys; from memo_plugin.code.worktree.workspace import Home, Workspaces;"
        "from memo_plugin.plugins import Plugins; languages = Plugins().languages;"
        "tree = Workspaces(Home(), lambda: languages).tree(sys.argv[1], seconds=None);"
        "print(len(tree.names()), tree.warnings)"
    )
    command = [sys.executable, "-c", script, folder]
    children = [subprocess.Popen(command, stdout=subprocess.PIPE, text=True) for _ in range(3)]
    assert [child.communicate()[0] for child in children] == ["300 []\n"] * 3
    assert (len(view(folder, opened()).names()), examined) == (300, [])


def test_discard_takes_a_projects_worktrees_or_all(repo, view, opened, home, tmp_path):
    write(repo, {"a": "x"})
    commit(repo)
    git(repo, "worktree", "add", tmp_path / "linked")
    write(tmp_path, {"other/a": "x"})
    spaces = opened()
    for place in (repo, tmp_path / "linked", tmp_path / "other"):
        view(place, spaces)
    spaces.discard(cache.key(projects.project(str(repo))))
    assert len(list((home / "code").iterdir())) == 1
    spaces.discard(cache.ALL)
    assert stored(home) == []
    assert view(repo, spaces).paths == {"a"}


def test_no_secret_reaches_the_home_or_a_snippet(folder, view, home, monkeypatch):
    files = {
        ".env": "PASSWORD=swordfish",
        "db.py": f'def connect():\n    # was {KEY}\n    return login("opensesame")\n',
        "names.py": f"def {KEY}(): pass\ndef acmecorp(): pass\n",
        "a.md": "# Connect\n<private>\n# Hiddenhead\nhiddenword\n</private>\n# Open\n",
    }
    write(folder, files)
    write(home, {"config.toml": 'redact_patterns = ["acmecorp"]'})
    indexed, build = [], word_index.build
    monkeypatch.setattr(word_index, "build", lambda *a: indexed.extend(a[3]) or build(*a))
    tree = view(folder)
    hits = lookup.search(tree, "connect", Options(10), 500).hits
    assert [hit.symbol for hit in hits] == ["connect", "Connect"]
    assert KEY not in str(hits)
    assert (tree.mentioning("swordfish"), tree.mentioning("opensesame")) == ([".env"], ["db.py"])
    assert tree.defining("acmecorp") == ["names.py"]
    # Segments are compressed, so what went into them is checked too.
    kept = b"".join(path.read_bytes() for path in stored(home)) + str(indexed).encode()
    for secret in (KEY, "swordfish", "opensesame", "acmecorp", "hiddenword", "Hiddenhead"):
        assert secret.encode() not in kept
    assert entries.hashed(b"swordfish") not in kept


SHOP = '''\
def checkout(cart):
    """Retry the payment. Retry the payment again, since a payment may need a retry."""
    return retry_payment(cart)

def retry_payment(cart):
    attempts = 3

class Cart:
    def total(self):
        """Sum the prices, with the discount."""

def totals(): pass
def get(): pass
'''


def test_names_beat_bodies_and_exact_names_come_first(folder, view):
    write(folder, {"shop.py": SHOP})
    tree = view(folder)
    assert symbols(tree, "retry payment") == ["retry_payment", "checkout"]
    assert symbols(tree, "totals")[0] == "totals"
    assert symbols(tree, "total")[0] == symbols(tree, "Cart::total()")[0] == "Cart.total"
    assert symbols(tree, "get") == ["get"]
    assert symbols(tree, "attempts") == ["retry_payment"]
    found = lookup.search(tree, "discuont", Options(10), 200)
    assert found.corrections == {"discuont": "discount"}
    [hit] = found.hits
    assert "with the discount" in hit.snippet
    assert (hit.path, hit.line, hit.symbol, hit.kind) == ("shop.py", 9, "Cart.total", "method")


@pytest.mark.parametrize("query", ["", "zebra", '"', "***", "\0\ud800"])
def test_nothing_found(folder, view, query):
    assert lookup.search(view(folder), query, Options(10), 200) == lookup.Found([], 0, {})
    write(folder, {"shop.py": SHOP, "empty.md": "", "_.md": "# _"})
    assert lookup.search(view(folder), query, Options(10), 200) == lookup.Found([], 0, {})


def test_a_name_that_is_assigned_again_is_found_once(folder, view):
    write(folder, {"a.py": "LIMIT = 1\nLIMIT = 2\n"})
    assert symbols(view(folder), "LIMIT") == symbols(view(folder), "the limit") == ["LIMIT"]


def test_markdown_sections(folder, view):
    text = (
        "---\nkey: lamp\n---\n# C#\nlamp\n```sh\n# lamp\n```\nSetup\n-----\nlamp\n## End ##\nlamp"
    )
    write(folder, {"a.md": text})
    hits = lookup.search(view(folder), "lamp", Options(10), 200).hits
    found = sorted((hit.line, hit.symbol) for hit in hits if hit.kind == "section")
    assert found == [(1, "a.md"), (4, "C#"), (9, "Setup"), (12, "End")]


def test_neither_code_nor_prose_crowds_the_other_out(folder, view):
    prose = "".join(f"# Payment {number}\nThe payment.\n" for number in range(30))
    code = "".join(f"def payment_{number}(): pass\n" for number in range(30))
    write(folder, {"a.md": prose, "a.py": code})
    kinds = [hit.kind for hit in lookup.search(view(folder), "payment", Options(6), 200).hits]
    assert sorted(kinds) == ["function"] * 3 + ["section"] * 3


@pytest.mark.parametrize("unsaved", [0, 500])
def test_search_follows_edits_file_by_file(folder, view, opened, monkeypatch, unsaved):
    monkeypatch.setattr(word_index, "UNSAVED_UNITS", unsaved)
    write(folder, {"shop.py": SHOP, "b.py": "def paint_fence(): pass"})
    assert symbols(view(folder), "fence") == ["paint_fence"]
    built, build = [], word_index.build
    monkeypatch.setattr(word_index, "build", lambda *a: built.append(len(a[3])) or build(*a))
    for name in ("mend_fence", "paint_fence"):
        write(folder, {"b.py": f"def {name}(): pass"})
        assert symbols(view(folder), "fence") == [name]
        assert symbols(view(folder, opened()), "fence") == [name]
    assert built == [2, 2]
    (folder / "b.py").unlink()
    assert symbols(view(folder), "fence") == []

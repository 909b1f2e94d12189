"""The person's git settings and the kind of clone change no answer, or are named as the cause."""

import subprocess

import pytest

from memo_plugin import MemoError
from memo_plugin.code import commits
from memo_plugin.store import projects
from tests.working import NOW, git, mend


@pytest.mark.parametrize(
    "setting",
    [
        "log.showRoot=false",
        "log.follow=true",
        "i18n.logOutputEncoding=GBK",
        "i18n.commitEncoding=GBK",
        "diff.orderFile=missing",
        "diff.noprefix=true",
        "diff.interHunkContext=9",
        "submodule.recurse=true",
        "color.ui=always",
        "grep.patternType=perl",
        "blame.ignoreRevsFile=missing",
    ],
)
def test_a_setting_changes_no_answer(shop, setting):
    first, root = git(shop, "rev-parse", "HEAD"), str(shop)
    git(shop, "mv", "tax.py", "税.py")
    git(shop, "commit", "-qm", "Rename")
    (shop / "税.py").write_text("import os\ndef rate(country):\n    return 1\n")
    git(shop, "commit", "-qam", "修好税率")

    def learnt():
        return (
            commits.read(root, first),
            commits.read(root, "HEAD"),
            commits.words_present(root, ["rate", "absent"], 20),
        )

    usual = learnt()
    git(shop, "config", *setting.split("="))
    assert learnt() == usual and usual[1].subject == "修好税率"


def test_files_outside_a_sparse_checkout_are_not_removed(ask, shop):
    for folder in ("cart", "stock"):
        (shop / folder).mkdir()
        (shop / folder / "a.py").write_text(f"def count_{folder}():\n    return 1\n")
    git(shop, "add", ".")
    git(shop, "commit", "-qm", "Two packages")
    git(shop, "sparse-checkout", "set", "cart")
    (shop / "cart/a.py").unlink()
    reply = ask("impact", diff="HEAD")
    assert [one["symbol"] for one in reply["definitions"]] == ["count_cart"]
    assert "sparse checkout leaves out 1 file" in str(reply["warnings"])


def test_a_partial_clone_is_named_with_a_mend_that_works(memo, shop, tmp_path):
    mend(shop)
    git(shop, "config", "uploadpack.allowFilter", "true")
    git(tmp_path, "clone", "-q", "--filter=blob:none", shop.as_uri(), "thin")

    def impact(**arguments):
        return memo.call("memo_impact", arguments, cwd=tmp_path / "thin")

    for asked in ({"diff": "HEAD~1"}, {"commit": "HEAD"}):
        with pytest.raises(MemoError, match=r"partial clone.*git fetch --refetch --no-filter"):
            impact(**asked)
    assert "partial clone" in impact(path="tax.py", line=2)["hedges"][0]
    git(tmp_path / "thin", "fetch", "--refetch", "--no-filter")
    assert impact(diff="HEAD~1")["definitions"][0]["symbol"] == "rate"


def test_a_bare_repository_beside_its_worktrees_is_no_code(memo, shop, tmp_path):
    top = tmp_path / "top"
    git(tmp_path, "clone", "-q", "--bare", str(shop), str(top / ".bare"))
    (top / ".git").write_text("gitdir: ./.bare\n")
    git(top, "worktree", "add", "-q", "main")
    with pytest.raises(MemoError, match="bare repository"):
        memo.call("memo_impact", {"diff": "HEAD"}, cwd=top)
    with pytest.raises(MemoError, match="not indexed"):
        memo.call("memo_impact", {"path": ".bare/config"}, cwd=top)
    assert memo.call("memo_impact", {"diff": "HEAD"}, cwd=top / "main")["definitions"] == []


def test_the_stub_of_a_reftable_is_no_branch(shop):
    (shop / ".git/HEAD").write_text("ref: refs/heads/.invalid\n")
    assert projects.branch(str(shop)) is None


def test_a_reftable_tells_its_branch_and_its_checkouts(shop):
    git(shop, "checkout", "-qb", "books")
    before = projects.checkouts(str(shop))
    try:
        git(shop, "refs", "migrate", "--ref-format=reftable")
    except subprocess.CalledProcessError:
        pytest.skip("this git cannot migrate to a reftable")
    assert projects.branch(str(shop)) == "books"
    assert projects.checkouts(str(shop)) == before and before[-1] == (NOW, "books")

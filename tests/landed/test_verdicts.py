"""Whether work landed, as searches and digests tell it while git's history changes."""

import json
import subprocess

import pytest

from memo_plugin import Memo
from tests.working import HOUR, NOW, Working, git


def code(word, lines=8):
    return "".join(f"{word}_rule_{n} = lookup_{word}({n}, strict=True)\n" for n in range(lines))


def write(root, word="walnut", hours_ago=90, lines=8):
    log = Working(word, root, hours_ago).user(f"Add the {word} rules")
    return log.change(f"{word}.py", "", code(word, lines)).assistant(f"The {word} rules are in.")


def commit(root, message="Go on", hours_ago=50):
    git(root, "add", ".")
    git(root, "commit", "--allow-empty", "-qm", message, at=NOW - hours_ago * HOUR)
    return git(root, "rev-parse", "HEAD")[:12]


@pytest.fixture
def landed(ask):
    def landed(word="walnut"):
        [hit] = [one for one in ask("search", query=word)["sessions"] if one["sessionId"] == word]
        assert ask("read", sessionId=word, digest=True)["digest"].get("landed") == hit.get("landed")
        return hit.get("landed")

    return landed


def on_a_branch(shop, hours_ago=90):
    git(shop, "checkout", "-qb", "topic")
    made = write(shop, hours_ago=hours_ago).commit("Add the rules")[:12]
    git(shop, "checkout", "-q", "main")
    return made


def test_work_is_kept_then_partly_there_then_removed(landed, shop):
    made = write(shop).commit("Add the rules")[:12]
    assert landed() == {"status": "kept", "commit": made}
    git(shop, "mv", "walnut.py", "nuts.py")
    commit(shop)
    assert landed() == {"status": "kept", "commit": made}
    (shop / "nuts.py").write_text(code("walnut", 3))
    commit(shop, hours_ago=40)
    assert landed() == {"status": "partly", "commit": made}
    git(shop, "reset", "-q", "--hard", "HEAD^")
    (shop / "nuts.py").unlink()
    removal = commit(shop, hours_ago=30)
    assert landed() == {"status": "removed", "commit": removal}


def test_it_follows_a_branch_switch_a_squash_and_a_forced_reset(landed, shop):
    made = on_a_branch(shop)
    assert landed() == {"status": "never"}
    git(shop, "checkout", "-q", "topic")
    assert landed() == {"status": "kept", "commit": made}
    git(shop, "checkout", "-q", "main")
    git(shop, "merge", "--squash", "topic")
    squashed = commit(shop, "Rules (#12)")
    assert landed() == {"status": "kept", "commit": squashed}
    git(shop, "branch", "-D", "topic")
    git(shop, "reset", "-q", "--hard", "HEAD^")
    git(shop, "reflog", "expire", "--expire=all", "--all")
    git(shop, "gc", "-q", "--prune=now")
    assert landed() == {"status": "never"}


def test_it_follows_a_rebase_and_a_merge(landed, shop):
    made = on_a_branch(shop)
    commit(shop)
    git(shop, "checkout", "-q", "topic")
    assert landed()["commit"] == made
    git(shop, "rebase", "-q", "main")
    rebased = git(shop, "rev-parse", "HEAD")[:12]
    git(shop, "checkout", "-q", "main")
    git(shop, "merge", "-q", "--no-ff", "-m", "Merge", "topic")
    assert landed() == {"status": "kept", "commit": rebased} and rebased != made


def test_it_follows_a_force_push(ask, shop, tmp_path):
    write(shop).commit("Add the rules")
    clone = tmp_path / "clone"
    git(tmp_path, "clone", "-q", str(shop), str(clone))
    assert elsewhere(ask, clone)["status"] == "kept"
    git(clone, "reset", "-q", "--hard", "HEAD^")
    assert elsewhere(ask, clone) is None  # as if it had not been pulled yet
    commit(clone)
    git(shop, "config", "receive.denyCurrentBranch", "updateInstead")
    git(clone, "push", "-qf")
    assert elsewhere(ask, clone) == elsewhere(ask, shop) == {"status": "never"}


def elsewhere(ask, folder):
    ask("stats")
    with Memo() as memo:
        return memo.call("memo_search", {"query": "walnut"}, cwd=folder)["sessions"][0].get(
            "landed"
        )


def test_work_in_progress_is_not_never(landed, shop):
    write(shop, "hazel")
    assert landed("hazel") is None
    (shop / "hazel.py").unlink()
    assert landed("hazel") == {"status": "never"}
    on_a_branch(shop, hours_ago=5)
    assert landed() is None
    git(shop, "branch", "-D", "topic")
    assert landed() == {"status": "never"}


def test_a_few_missing_lines_prove_nothing_and_nor_do_lines_that_were_there(landed, shop):
    write(shop, "hazel", lines=2)
    (shop / "hazel.py").unlink()
    (shop / "old.py").write_text(code("walnut"))
    commit(shop, hours_ago=95)
    write(shop)
    assert landed("hazel") is landed() is None


def test_an_uncommitted_plan_does_not_speak_for_the_code(landed, shop):
    log = write(shop)
    log.commit("Add the rules")
    log.change("plan.md", "", code("step", 50))
    assert landed()["status"] == "kept"


def test_a_subagents_edits_count_for_its_parent(landed, shop):
    parent = Working("walnut", shop, 90).turn("Have the walnut rules written", "They are written.")
    child = write(shop, "helper")
    folder = parent.path.with_suffix("") / "subagents"
    folder.mkdir(parents=True)
    rows = map(json.loads, child.path.read_text().splitlines())
    own = {"sessionId": "walnut", "isSidechain": True, "agentId": "a1"}
    (folder / "agent-a1.jsonl").write_text("".join(json.dumps(row | own) + "\n" for row in rows))
    child.path.unlink()
    made = commit(shop)
    assert landed() == {"status": "kept", "commit": made}


def test_a_shallow_clone_says_nothing_of_what_it_cannot_see(ask, shop, tmp_path):
    write(shop).commit("Add the rules")
    (shop / "walnut.py").unlink()
    removal = commit(shop)
    commit(shop, hours_ago=40)
    clone = tmp_path / "clone"
    git(tmp_path, "clone", "-q", "--depth=1", shop.as_uri(), str(clone))
    assert elsewhere(ask, clone) is None
    git(clone, "fetch", "-q", "--unshallow")
    assert elsewhere(ask, clone) == {"status": "removed", "commit": removal}


def test_without_git_nothing_is_said(landed, shop, monkeypatch, tmp_path):
    on_a_branch(shop)
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(tmp_path / "nowhere"))
        assert landed() is None
    assert landed() == {"status": "never"}


def test_a_search_starts_no_process_until_head_moves(ask, landed, shop, monkeypatch):
    write(shop).assistant("It calls `lookup_walnut` for the pecan case.").commit("Add the rules")
    (shop / "walnut.py").unlink()
    commit(shop)
    ask("search", query="pecan case")
    monkeypatch.setattr(subprocess, "Popen", lambda *line, **_: pytest.fail(f"ran {line}"))
    hit = ask("search", query="pecan case")["sessions"][0]
    assert (hit["landed"]["status"], hit["drift"]) == ("removed", {"gone": ["lookup_walnut"]})


def test_a_damaged_index_is_made_again_and_none_outlasts_its_project(landed, shop, cli, home):
    write(shop).commit("Add the rules")
    before = landed()
    [index] = home.rglob("landed-1.*")
    index.write_bytes(index.read_bytes()[:-9] + b"123456789")
    assert landed() == before
    cli("forget", "--erase", "--project", str(shop), "--yes")
    assert list(home.rglob("landed-1.*")) == []


def test_abandoned_work_is_not_strong_and_goes_behind_what_landed(ask, shop):
    asked = "why does the checkout freeze at midnight"
    theory = Working("theory", shop, 90).user(f"Find out {asked}")
    theory.change("theory.py", "", code("cache"))
    theory.assistant("The checkout does freeze at midnight because the cache expires then.")
    reply = ask("search", query=asked)
    assert reply["confidence"] == "strong"
    (shop / "theory.py").unlink()
    assert ask("search", query=asked)["confidence"] == "weak"
    mend = Working("mend", shop, 95).user("The checkout can freeze at midnight")
    mend.change("lock.py", "", code("lock"))
    mend.assistant("A backup holds the lock at midnight, so the checkout has to freeze.")
    mend.commit("Take no lock")

    def order(query):
        return [hit["sessionId"] for hit in ask("search", query=query)["sessions"]]

    assert order(asked) == ["mend", "theory"]
    assert order(f"what was tried to find out {asked}") == ["theory", "mend"]

"""Memo inside the real DeepSeek Harness. Only the model is scripted."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from bench.dsh_host import Dsh, Writer, gone, headless, until
from memo_plugin import Memo
from memo_plugin.hooks.process import failure
from memo_plugin.hosts.dsh.install import bundle

pytest.importorskip("deepseek_harness")

TOOLS = {"memo_search", "memo_read", "memo_remember", "memo_stats", "memo_context"}
FACT = "We picked Postgres for the ledger because it has serializable transactions."


class Place:
    """A host's home and a project, and the routes by which Memo has read sessions."""

    def __init__(self, root):
        self.root, self.folder, self.project = root, root / "dsh", root / "工作 café"
        self.trace = root / "trace"
        self.project.mkdir()
        self.trace.touch()

    def memo(self, *arguments):
        line = [sys.executable, "-m", "memo_plugin", *arguments]
        env = os.environ | {"DSH_HOME": str(self.folder)}
        return subprocess.run(line, env=env, capture_output=True, check=True).stdout

    def host(self, patches=(), **env):
        env["MEMO_DSH_TRACE"] = str(self.trace)
        return Dsh(self.folder, self.project, patches=patches, env=env)

    def routes(self, session):
        lines = (line.split() for line in self.trace.read_text().splitlines())
        return [route for route, name, _ in lines if name == session]

    def write(self, session, **options):
        return Writer(self.folder, session, self.project, **options)

    def shim(self, body):
        """A row that loads the real bridge behind a few lines that change what it is given."""
        path = self.root / "shim.mjs"
        path.write_text(
            f"import * as bridge from {json.dumps((bundle() / 'bridge.mjs').as_uri())}\n"
            "export const { name, inject } = bridge\n"
            "export function apply(ctx, config) {\n"
            "  const seen = { tools: ctx.tools, sessionQuery: ctx.sessionQuery }\n"
            "  for (const key of ['get', 'on', 'effect']) seen[key] = (...a) => ctx[key](...a)\n"
            f"  {body}\n"
            "  return bridge.apply(seen, config)\n"
            "}\n"
        )
        return {"insert": [{"id": "shim", "name": str(path), "config": {"python": sys.executable}}]}

    def assert_agrees_with_disk(self, home, *sessions):
        """What the routes stored is what a fresh reading of the disk stores, and no more."""

        def conversations(memo):
            asked = (
                {"sessionId": name, "seq": 0, "after": 50, "scope": "all"} for name in sessions
            )
            return [memo.call("memo_read", arguments)["messages"] for arguments in asked]

        with pytest.MonkeyPatch.context() as patch, Memo(home) as mixed:
            patch.setenv("DSH_HOME", str(self.folder))
            with Memo(self.root / "fresh") as fresh:
                fresh.sync()
                expected = conversations(fresh)
            assert all(expected) and conversations(mixed) == expected
            mixed.sync()
            assert conversations(mixed) == expected


@pytest.fixture
def place(tmp_path):
    return Place(tmp_path)


def found(host, query, session="asker"):
    """Search until the sync has caught up, which on a busy machine takes more than one call."""

    def complete():
        reply = host.call(session, "memo_search", query=query)
        return "indexing" not in reply and "being read" not in str(reply.get("warnings")) and reply

    return [hit["sessionId"] for hit in until(complete)["sessions"]]


def test_the_main_job_from_setup_to_uninstall(place, home):
    (place.folder / "memo").mkdir(parents=True)
    old_notes = '{"time": 1778248560000, "text": "Invoices are kept ten years", "tags": ["law"]}\n'
    (place.folder / "memo" / "notes.jsonl").write_text(old_notes)
    (place.project / "memo_plugin.py").write_text("raise SystemExit('imported from the project')")
    place.memo("setup", "dsh", "--yes")
    # The home must come from the row, not from the host's environment.
    with place.host(MEMO_HOME="", OTHER_TOKEN="dummy", PYTHONPATH=str(place.project)) as host:
        host.turn("A", "Which store for the ledger?", FACT)
        assert set(host.model.tools["A"]) >= TOOLS

        assert found(host, "why did we pick Postgres?", "B") == ["A"]
        (hit,) = host.call("B", "memo_search", query="why did we pick Postgres?")["sessions"]
        assert "serializable" in hit["snippet"] and hit["host"] == "dsh"
        passage = host.call("B", "memo_read", sessionId="A", seq=hit["seq"])
        assert FACT in [message["text"] for message in passage["messages"]]
        host.call("B", "memo_remember", text="Staging deploys use the release job", tags="ops")
        (note,) = host.call("C", "memo_search", query="how do I deploy to staging")["notes"]
        assert note["tags"] == ["ops"]
        assert host.call("C", "memo_search", query="invoices")["notes"][0]["tags"] == ["law"]
        (error,) = host.turn("C", "Go on.", ("memo_remember", {"text": 7}))
        assert error.startswith("Error") and "text" in error

        host.turn("A", "The walnut queue\u2028retries 7 times. 缓存过期时间改成十分钟")
        assert found(host, "walnut queue", "C") == found(host, "过期时间", "C") == ["A"]
        assert found(host, "walnut queue", "A") == []
        assert "live" in place.routes("A")

        (child,) = host.children()
        assert child.environ()["DSH_HOME"] == str(place.folder)
        assert not {"DEEPSEEK_API_KEY", "OTHER_TOKEN", "PYTHONPATH"} & set(child.environ())
        child.kill()
        host.turn("A", "The hazelnut cache was missed by the dead child.")
        until(lambda: set(host.children()) - {child})
        assert found(host, "hazelnut", "C") == ["A"]
        (child,) = host.children()
    until(lambda: gone(child), 3)
    place.assert_agrees_with_disk(home, "A")
    assert (place.folder / "memo" / "notes.jsonl").read_text() == old_notes

    place.memo("uninstall", "dsh", "--yes")
    with place.host() as host:
        host.turn("D", "Hello.")
        assert not TOOLS & set(host.model.tools["D"]) and not host.children()


def test_each_route_is_taken_and_a_restart_rereads_nothing(place, home):
    place.memo("setup", "dsh", "--yes")  # first, since it reads the logs that exist
    small = place.write("small").turn("An apricot.")
    place.write("old", version=3).turn("A banana.")
    large = place.write("large").turn("A cherry.")
    for _ in range(20):
        large.turn("More.", injected=[("runtime-context", os.urandom(4000).hex())])
    damaged = place.write("damaged").turn("A damson.")
    with damaged.path.open("ab") as file:
        file.write(b"\0" * 40)
    damaged.turn("An elderberry.")
    tools = place.folder / "memo-plugin" / "tools.json"
    current = json.loads(tools.read_text())
    tools.write_text(json.dumps([current[0] | {"description": "From an older Memo."}]))

    with place.host() as host:
        until(lambda: json.loads(tools.read_text()) == current)
        assert set(found(host, "apricot banana cherry")) == {"small", "old", "large"}
        assert found(host, "elderberry") == ["damaged"]
        assert "older" not in host.model.tools["asker"][current[0]["name"]]["description"]
        small.turn("A fig, from another process.")
        assert found(host, "fig") == ["small"]
        assert place.routes("small") == ["observeSession", "readRange"]
        assert place.routes("old") == place.routes("large") == place.routes("damaged") == ["disk"]

        host.turn("grown", "A grape.")
        assert found(host, "grape") == ["grown"]
        place.trace.write_text("")
        host.turn("grown", "A guava.")
        until(lambda: "live" in place.routes("grown"))  # with no search to prompt it
        assert found(host, "guava") == ["grown"]

        host.resume("large")
        host.turn("large", "A kumquat.")
        assert found(host, "kumquat") == ["large"]
        assert set(place.routes("large")) <= {"live", "disk"}

        (child,) = host.children()
        host.process.kill()
        until(lambda: gone(child), 3)
    place.assert_agrees_with_disk(home, "small", "old", "large", "damaged", "grown")

    place.trace.write_text("")
    with place.host() as host:
        assert found(host, "apricot", "second") == ["small"]
    assert {line.split()[1] for line in place.trace.read_text().splitlines()} == {"second"}


def test_the_real_logs_read_through_the_host(place, home, shared):
    place.memo("setup", "dsh", "--yes")  # first, since it reads the logs that exist
    shutil.copytree(shared / "dsh" / "0.2.1rc2" / "sessions", place.folder / "sessions")
    legacy = shared / "dsh" / "0.1.1rc1" / "sessions"
    shutil.copytree(legacy, place.folder / "sessions", dirs_exist_ok=True)
    sessions = {path.name for path in place.folder.glob("sessions/*/*")} - {"legacy", "empty"}
    with place.host() as host:
        assert found(host, "zanzibar") == []  # it is in another project
    assert all(place.routes(session) == ["observeSession"] for session in sessions)
    assert place.routes("legacy") == ["disk"]
    place.assert_agrees_with_disk(home, "legacy", *sessions)


def test_a_host_without_observe_session_and_a_cancelled_call(place, home):
    place.write("small").turn("An apricot.")
    shim = place.shim(
        """
        seen.sessionQuery = { readSession: (id) => ctx.sessionQuery.readSession(id) }
        const brief = (tool) => (tool.name === 'memo_stats' ? { ...tool, timeoutMs: 200 } : tool)
        seen.tools = { register: (tool) => ctx.tools.register(brief(tool)) }
        """
    )
    with place.host([shim]) as host:
        assert found(host, "apricot") == ["small"]
        (child,) = host.children()
        child.suspend()
        try:
            (error,) = host.turn("asker", "Go on.", ("memo_stats", {}))
        finally:
            child.resume()
        assert error.startswith("Error")
        assert found(host, "apricot") == ["small"] and host.children() == [child]
    assert place.routes("small") == ["readSession"]
    place.assert_agrees_with_disk(home, "small")


def test_a_missing_python_stops_only_memo(place):
    place.memo("setup", "dsh", "--yes")
    patch = place.folder / "cordis.patch.yml"
    missing = str(place.root / "removed" / "python")
    patch.write_text(patch.read_text().replace(json.dumps(sys.executable), json.dumps(missing)))
    with place.host() as host:
        # The tools are on offer although no Python ever answered, so no turn waits for one.
        (error,) = host.turn("A", "Go on.", ("memo_search", {"query": "walnut"}))
        assert missing in error and "memo setup dsh" in error


def test_the_bundle_finds_python_without_setup(place):
    place.write("small").turn("An apricot.")
    profile = place.folder / "profiles" / "sdk"
    with place.host():
        pass  # creates the profile
    # What `dsh plugin add` leaves behind. The command itself needs pnpm.
    shutil.copytree(bundle(), profile / "node_modules" / "memo-plugin")
    manifest = json.loads((profile / "package.json").read_text())
    manifest["dsh"]["profile"]["bundles"].append("memo-plugin")
    manifest.setdefault("dependencies", {})["memo-plugin"] = f"file:{bundle()}"
    (profile / "package.json").write_text(json.dumps(manifest))
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    with place.host(PATH=path) as host:
        assert found(host, "apricot") == ["small"]


def test_a_headless_host_answers_from_a_small_history_and_exits(place):
    place.memo("setup", "dsh", "--yes")
    place.write("earlier").turn("Which store for the ledger?", FACT)
    steps = [("memo_search", {"query": "postgres"})] * 3 + ["It was Postgres."]
    output, results = headless(place.folder, place.project, "Why Postgres?", *steps)
    assert output.strip() == "It was Postgres."
    assert "serializable" in results[-1]


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in for Python is a shell script")
def test_what_the_bridge_sends_to_the_hooks(place, home):
    python, sent = place.root / "python", place.root / "sent"
    python.write_text(
        f'#!/bin/sh\n[ "$3" = memo_plugin.hosts.hook ] || exec "{sys.executable}" "$@"\n'
        f'{{ cat; echo; }} >> "{sent}"\n'
    )
    python.chmod(0o700)
    config = {"python": str(python), "home": str(home), "hooks": "on"}
    # The first listener is the hooks'. It is told of a compaction at the end of each turn.
    shim = place.shim(
        f"config = {json.dumps(config)}; let listeners = 0\n"
        "seen.on = (name, told) => ctx.on(name, name !== 'session/event' || listeners++ ? told :\n"
        "  (one, { type }) => type === 'turn/end' && told(one, { type: 'compaction/summary' }))"
    )
    commands = ("echo fine", "echo boom >&2; exit 3")
    with place.host([shim], DSH_PERMISSION_MODE="danger-full-access") as dsh:
        dsh.turn("a", "Go.", *(("bash", {"description": "Run", "command": c}) for c in commands))
        dsh.turn("a", "Go on.")
    start, failed, again = map(json.loads, sent.read_text().splitlines())
    assert (start["source"], again["source"]) == ("startup", "compact")
    assert (failed["session_id"], failed["hook_event_name"]) == ("a", "PostToolUseFailure")
    assert failure(failed) == (commands[1], "boom\n")

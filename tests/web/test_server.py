"""The page's server, asked without a browser."""

import http.client
import json
import os
import socket
from urllib.parse import urlsplit

import pytest

from memo_plugin.cli import main
from memo_plugin.web import markup


@pytest.fixture
def ask(serve):
    """Send a request to a fresh ``memo ui``. A header given as ``None`` is left out."""
    address = urlsplit(serve("ui").address)

    def ask(path, body=None, **headers):
        headers = {"Authorization": f"Bearer {ask.token}"} | headers
        body = json.dumps(body) if isinstance(body, dict) else body
        connection = http.client.HTTPConnection("127.0.0.1", address.port, timeout=30)
        given = {name: value for name, value in headers.items() if value is not None}
        connection.request("GET" if body is None else "POST", path, body, given)
        response = connection.getresponse()
        response.text = response.read().decode()
        connection.close()
        return response

    ask.token, ask.port = address.query.removeprefix("token="), address.port
    assert address.hostname == "127.0.0.1"
    return ask


ROUTES = [("/", None), ("/static/main.js", None), ("/api/search", {"query": "walnut"})]


def test_every_route_needs_the_token_and_this_servers_name(load, ask):
    load(a=["walnut"])
    wrongs = [
        {"Authorization": None},
        {"Authorization": "Bearer "},
        {"Authorization": "Bearer é" + ask.token[1:]},
        {"Host": "example.invalid"},
        {"Host": f"example.invalid:{ask.port}"},
        {"Origin": "http://example.invalid"},
        {"Origin": "null"},
        {"Origin": f"http://127.0.0.1:{ask.port + 1}"},
    ]
    for path, body in ROUTES:
        assert ask(path, body).status == 200
        assert ask(path, body, Host=f"localhost:{ask.port}").status == 200
        for wrong in wrongs:
            refused = ask(path, body, **wrong)
            assert (refused.status, "`memo ui` printed" in refused.text) == (403, True), wrong
    assert ask("/nowhere", Authorization=None).status == 403
    assert ask(f"/?token={ask.token}", Authorization=None, Host="example.invalid").status == 403


def test_the_cookie_opens_the_page_and_no_data(ask):
    arrival = ask(f"/?token={ask.token}", Authorization=None)
    cookie = arrival.getheader("Set-Cookie").split(";")[0]
    assert ask.token not in cookie
    statuses = [ask(*route, Authorization=None, Cookie=cookie).status for route in ROUTES]
    assert statuses == [200, 200, 403]
    policy = arrival.getheader("Content-Security-Policy")
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy


def test_each_start_makes_another_token(serve):
    assert urlsplit(serve("ui").address).query != urlsplit(serve("ui").address).query


def test_bad_requests_get_clear_errors(ask):
    for action, body, status, named in [
        ("search", "{", 400, "search"),
        ("search", {"limit": "many"}, 400, "limit"),
        ("search", {"since": "soon"}, 400, "The From date must"),
        ("search", {"query": "x" * 300_000}, 413, "256 KiB"),
        ("impact", {"symbol": "a", "project": "/etc"}, 400, "no project"),
        ("conversation", {"sessionId": "nope"}, 400, "nope"),
        ("remember", {"note": {"text": " "}}, 400, "text"),
        ("judge", {"id": "nope", "verdict": "useful"}, 400, "nope"),
        ("erase", {}, 404, "no such action"),
    ]:
        response = ask(f"/api/{action}", body)
        assert (response.status, named in json.loads(response.text)["error"]) == (status, True)
    assert ask("/static/..%2fserver.py").status == 404


def test_a_busy_port_is_named(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert main(["ui", "--no-open", f"--port={port}"]) == 1
    assert f"port {port}" in capsys.readouterr().err


@pytest.mark.skipif(os.name == "nt", reason="Windows ends a process without a signal")
def test_the_demo_leaves_nothing_behind(serve, tmp_path, monkeypatch, home):
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TMPDIR", str(scratch))
    demo = serve("demo", "--ui")
    assert list(scratch.iterdir())
    demo.terminate()
    assert demo.wait(20) == 0
    assert not list(scratch.iterdir())
    assert not home.exists()


def flat(nodes):
    return "".join(n if isinstance(n, str) else f"<{n[0]}>{flat(n[2:])}</>" for n in nodes)


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        (
            "…## Plan **Use pools**: see `pool.py`",
            "…Plan Use <mark>pools</>: see <code><mark>pool</>.py</>",
        ),
        ("half** cut [a.go](/src/a.go) ```go x", "half cut a.go  x"),
        ("2**8, a ** b, **/*.py, # 1, rows[0](x)", "2**8, a ** b, **/*.py, # 1, rows[0](x)"),
    ],
)
def test_a_snippet_loses_its_markdown_and_keeps_its_code(text, shown):
    assert flat(markup.snippet(text, "assistant", "pool")) == shown

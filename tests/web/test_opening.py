"""How ``memo ui`` hands its address to a browser."""

import os
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest
from playwright.sync_api import expect


@pytest.mark.skipif(os.name == "nt", reason="needs a POSIX shell")
def test_the_browser_arrives_without_the_token_on_its_command_line(visit, tmp_path):
    (browser := tmp_path / "browser").write_text('#!/bin/sh\necho "$@" >&2\n')
    browser.chmod(0o700)
    line = [sys.executable, "-m", "memo_plugin", "ui", "--port=0"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(line, env=os.environ | {"BROWSER": str(browser)}, **pipes) as server:
        try:
            address, given = server.stdout.readline().split()[-1], server.stderr.readline().strip()
            file = Path(url2pathname(urlsplit(given).path))
            assert address.partition("token=")[2] not in given
            assert file.stat().st_mode & 0o077 == file.parent.stat().st_mode & 0o077 == 0
            page = visit(address, start=given)
            expect(page.locator("body")).to_contain_text("Nothing is remembered yet")
            assert page.url.startswith("http://127.0.0.1") and "token" not in page.url
            assert page.reload().status == 200
            expect(page.locator("body")).to_contain_text("Nothing is remembered yet")
        finally:
            server.terminate()
    assert not file.parent.exists()

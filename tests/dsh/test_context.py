"""``memo_context`` inside the real DeepSeek Harness. Only the model is scripted."""

import os
import subprocess
import sys

import pytest

from bench.dsh_host import Dsh, until
from tests.helpers import repository

pytest.importorskip("deepseek_harness")


def test_one_call_prepares_a_task(tmp_path):
    folder, project = tmp_path / "dsh", repository(tmp_path / "shop")
    folder.mkdir()
    (project / "tax.py").write_text("def vat_rate():\n    return 0.2\n")
    setup = [sys.executable, "-m", "memo_plugin", "setup", "dsh", "--yes"]
    subprocess.run(setup, env=os.environ | {"DSH_HOME": str(folder)}, check=True)
    with Dsh(folder, project, patches=(), env={}) as host:
        host.turn("A", "Why is vat_rate fixed?", "vat_rate is fixed since we sell in one country.")

        def complete():
            reply = host.call("B", "memo_context", task="Raise vat_rate")
            return "indexing" not in reply and reply["sessions"] and reply

        reply = until(complete)
    assert [(found["path"], found["symbol"]) for found in reply["code"]] == [("tax.py", "vat_rate")]
    assert [hit["sessionId"] for hit in reply["sessions"]] == ["A"]

"""``memo_impact`` inside the real DeepSeek Harness. Only the model is scripted."""

import os
import subprocess
import sys

import pytest

from bench.dsh_host import Dsh, until
from tests.helpers import repository

pytest.importorskip("deepseek_harness")


def test_callers_and_history_arrive_in_one_call(tmp_path):
    folder, project = tmp_path / "dsh", repository(tmp_path / "shop")
    folder.mkdir()
    (project / "tax.py").write_text("def vat_rate():\n    return 0.2\n")
    (project / "cart.py").write_text("import tax\n\ndef total():\n    return tax.vat_rate()\n")
    setup = [sys.executable, "-m", "memo_plugin", "setup", "dsh", "--yes"]
    subprocess.run(setup, env=os.environ | {"DSH_HOME": str(folder)}, check=True)
    with Dsh(folder, project, patches=(), env={}) as host:
        host.turn("A", "Why is vat_rate fixed?", "vat_rate is fixed since we sell in one country.")

        def complete():
            reply = host.call("B", "memo_impact", symbol="vat_rate")
            return "indexing" not in reply and reply["history"] and reply

        reply = until(complete)
    assert reply["callers"] == [{"path": "cart.py", "line": 4, "symbol": "total", "depth": 1}]
    assert [hit["sessionId"] for hit in reply["history"]] == ["A"]

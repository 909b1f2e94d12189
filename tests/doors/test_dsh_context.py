"""``memo_context`` inside the real DeepSeek Harness. Only the model is scripted."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.dsh_host import Dsh, until
from tests.helpers import repository

pytest.importorskip("deepseek_harness")

#: The bridge and the list of six tools, as `memo setup dsh` of 0.1.0 wrote them.
RELEASED = Path(__file__).with_name("dsh_0_1")


@pytest.mark.parametrize("registration", ["current", "0.1.0"])
def test_one_call_prepares_a_task(tmp_path, registration):
    folder, project = tmp_path / "dsh", repository(tmp_path / "shop")
    folder.mkdir()
    (project / "tax.py").write_text("def vat_rate():\n    return 0.2\n")
    setup = [sys.executable, "-m", "memo_plugin", "setup", "dsh", "--yes"]
    subprocess.run(setup, env=os.environ | {"DSH_HOME": str(folder)}, check=True)
    if registration == "0.1.0":
        shutil.copytree(RELEASED, folder / "memo-plugin", dirs_exist_ok=True)
    with Dsh(folder, project, patches=(), env={}) as host:
        host.turn("A", "Why is vat_rate fixed?", "vat_rate is fixed since we sell in one country.")
        until(lambda: "memo_context" in (folder / "memo-plugin" / "tools.json").read_text())

        def complete():
            reply = host.call("B", "memo_context", task="Raise vat_rate")
            return "indexing" not in reply and reply["sessions"] and reply

        reply = until(complete)
    assert [(found["path"], found["symbol"]) for found in reply["code"]] == [("tax.py", "vat_rate")]
    assert [hit["sessionId"] for hit in reply["sessions"]] == ["A"]

import pytest

from memo_plugin.privacy import erasure


def test_an_export_holds_nothing_of_an_erasure_that_was_cut_off(cli, load, monkeypatch):
    load(secret=["the walnut queue"], kept=["the hazel table"])

    def cut_off(context, selection=None):
        if selection:
            raise KeyboardInterrupt

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(erasure, "finish", cut_off)
        cli("forget", "--erase", "secret", "--yes", status=130)
    monkeypatch.setattr("memo_plugin.cli.calls.sync_if_able", lambda engine: [])
    exported = cli("export").out
    assert "hazel" in exported and "walnut" not in exported

from datetime import datetime

import pytest

from memo_plugin.model import Caller


@pytest.fixture
def context(memo, shop):
    """Sync, and give a person's context in the shop."""

    def context():
        memo.sync()
        caller = Caller(cwd=str(shop), now=datetime.now().astimezone(), author="person")
        return memo._engine.context(caller)

    return context

import os

import pytest

from bench import crash

pytestmark = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork and SIGKILL")


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize("job", crash.JOBS)
def test_a_killed_writer_breaks_no_promise(job, seed, tmp_path):
    kills, faults = crash.trial(job, seed, tmp_path)
    assert faults == []
    assert kills > 0

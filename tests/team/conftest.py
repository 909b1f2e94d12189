import pytest

from bench.postgres import find_binaries, running


@pytest.fixture(scope="session")
def postgres():
    """A real server. Each xdist worker has its own, so a test may stop and start it."""
    pytest.importorskip("psycopg", reason="needs the team extra")
    binaries = find_binaries()
    if binaries is None:
        pytest.skip("needs PostgreSQL: install it, or put its initdb on PATH")
    with running(binaries) as server:
        yield server

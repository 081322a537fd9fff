import pytest

from dilithium_lab.timing import contest, worker


@pytest.fixture(scope="module")
def timed_here():
    """Spares the fresh processes, which test_timing.py covers."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(contest, "_in_fresh_process", worker.rounds)
        yield

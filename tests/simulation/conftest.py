import time

import pytest


@pytest.fixture
def no_report(monkeypatch):
    """Skips a study's figure and page, which take longer than a small study does."""
    monkeypatch.setattr("dilithium_lab.studies.page.write_report", lambda results: None)


@pytest.fixture
def wait_until():
    def wait(condition):
        deadline = time.monotonic() + 300
        while not condition():
            assert time.monotonic() < deadline, "gave up waiting"
            time.sleep(0.02)

    return wait

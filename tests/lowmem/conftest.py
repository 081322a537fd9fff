import pytest

from dilithium_lab.microcontroller.boards import missing_tools


@pytest.fixture(scope="session")
def arm_tools():
    """The cross-compiler and qemu. Objects come from the usual cache, and are built once."""
    if remedy := missing_tools():
        pytest.skip(remedy)

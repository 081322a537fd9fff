import pytest

from dilithium_lab import microcontroller


@pytest.fixture(scope="session")
def arm_tools():
    """The cross-compiler and qemu. Objects come from the usual cache, and are built once."""
    if remedy := microcontroller.missing_tools():
        pytest.skip(remedy)

import pytest

from dilithium_lab import microcontroller


@pytest.fixture(scope="session")
def arm_tools(tmp_path_factory):
    """The cross-compiler and qemu, with a cache of objects that is not the user's."""
    if remedy := microcontroller.missing_tools():
        pytest.skip(remedy)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache with a space")))
        yield

import pytest

from dilithium_lab.measure import cortexm


@pytest.fixture(scope="session")
def arm_tools(tmp_path_factory):
    """The cross-compiler and qemu, with a cache of objects that is not the user's."""
    if remedy := cortexm.missing_tools():
        pytest.skip(remedy)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache with a space")))
        yield

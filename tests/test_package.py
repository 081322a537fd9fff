"""What an installed package promises. .ci/install checks the wheel itself."""

import graphlib
import runpy
import subprocess
import sys
from importlib import metadata, resources

import grimp
import pytest

import dilithium_lab as dl


def test_importing_and_signing_load_no_heavy_library():
    program = (
        "import sys, dilithium_lab as dl; key = dl.scheme('ML-DSA-44').keygen(); "
        "key.public_key().verify(key.sign(b''), b''); print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "dilithium_lab.core.keys" in loaded
    assert not loaded & {"pandas", "matplotlib", "scipy", "numpy"}


@pytest.mark.parametrize("name", dl.__all__)
def test_every_public_name_exists_and_is_documented(name):
    assert getattr(dl, name).__doc__


def test_no_module_imports_itself_by_way_of_others():
    """import-linter compares siblings, so it misses a circle through a package's __init__."""
    graph = grimp.build_graph("dilithium_lab", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(graphlib.TopologicalSorter(imports).static_order())
    assert order.index("dilithium_lab.core.signing") < order.index("dilithium_lab.core.keys")


def test_the_package_is_typed_and_has_one_version():
    assert (resources.files(dl) / "py.typed").is_file()
    assert dl.__version__ == metadata.version("dilithium-lab")


@pytest.mark.parametrize("tool", ["generate_tables.py", "generate_keccak.py"])
def test_the_generated_sources_are_current(repository, tool):
    generator = runpy.run_path(str(repository / "tools" / tool))
    for path, text in generator["tables"]().items():
        assert (repository / "csrc" / path).read_text(encoding="utf-8") == text, path

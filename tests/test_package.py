"""What an installed package promises. .ci/install checks the wheel itself."""

import graphlib
import runpy
import shutil
import subprocess
import sys
from importlib import metadata, resources

import grimp
import pytest

import dilithium_lab as dl
from dilithium_lab import _version


def test_importing_and_signing_load_no_heavy_library():
    program = (
        "import sys, dilithium_lab as dl; key = dl.scheme('ML-DSA-44').keygen(); "
        "key.public_key().verify(key.sign(b''), b''); print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert "dilithium_lab.core.operations.keys" in loaded
    assert not loaded & {"pandas", "matplotlib", "scipy", "numpy"}


@pytest.mark.parametrize("name", dl.__all__)
def test_every_public_name_exists_and_is_documented(name):
    assert getattr(dl, name).__doc__


def test_no_module_imports_itself_by_way_of_others():
    """import-linter compares siblings, so it misses a circle through a package's __init__."""
    graph = grimp.build_graph("dilithium_lab", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    order = list(graphlib.TopologicalSorter(imports).static_order())
    assert order.index("dilithium_lab.core.operations.signing") < order.index(
        "dilithium_lab.core.operations.keys"
    )


def test_the_package_is_typed_and_has_one_version():
    assert (resources.files(dl) / "py.typed").is_file()
    assert dl.__version__ == metadata.version("dilithium-lab")


def test_the_citation_has_that_version(repository):
    assert f"\nversion: {dl.__version__}\n" in (repository / "CITATION.cff").read_text("utf-8")


def test_importing_an_unbuilt_checkout_says_what_to_do(repository, tmp_path):
    shutil.copytree(repository / "dilithium_lab", tmp_path / "dilithium_lab")
    words = [sys.executable, "-S", "-c", "import dilithium_lab"]
    done = subprocess.run(words, cwd=tmp_path, capture_output=True, text=True)
    assert "is not built" in done.stderr
    assert "pip install -e ." in done.stderr
    assert "_calls" not in done.stderr


def test_the_commit_is_the_builds_and_never_that_of_a_users_repository(tmp_path, monkeypatch):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    someone = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    subprocess.run(["git", *someone, "commit", "--allow-empty", "-qm."], cwd=tmp_path, check=True)
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=tmp_path, text=True)

    def commit_in(package):
        package.mkdir(parents=True, exist_ok=True)
        monkeypatch.setattr(_version, "__file__", str(package / "_version.py"))
        return _version.commit()

    assert commit_in(tmp_path / "dilithium_lab") == head[:12]
    installed = tmp_path / "site-packages" / "dilithium_lab"
    assert commit_in(installed) == ""
    (installed / "COMMIT").write_text("0123456789ab\n")
    assert commit_in(installed) == "0123456789ab"


@pytest.mark.parametrize("tool", ["generate_tables.py", "generate_keccak.py", "generate_neon.py"])
def test_the_generated_sources_are_current(repository, tool, monkeypatch):
    monkeypatch.syspath_prepend(repository / "tools")
    generator = runpy.run_path(str(repository / "tools" / tool))
    for path, text in generator["tables"]().items():
        assert (repository / "csrc" / path).read_text(encoding="utf-8") == text, path

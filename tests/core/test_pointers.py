"""Whatever hands C a pointer holds its owner. `make test` overwrites freed memory, too."""

import ast
import gc
import re
import weakref

import numpy as np
import pytest

import dilithium_lab as dl
from dilithium_lab.core.binding.native import C_SOURCES, ffi, lib, point, pointer_to

HEADERS = "".join(path.read_text("utf-8") for path in C_SOURCES.rglob("*.h"))
POINTER_FIELDS = set(re.findall(r"\*(\w+)\s*[;,]", re.sub(r"\([^()]*\)", "", HEADERS)))


def bare_pointers(source):
    """The lines that set a field of a C struct, or reach cffi, behind the back of native.py."""
    for node in ast.walk(ast.parse(source)):
        is_assignment = isinstance(node, ast.Assign) and not isinstance(node.value, ast.Constant)
        targets = [t for t in node.targets if isinstance(t, ast.Attribute)] if is_assignment else []
        if any(t.attr in POINTER_FIELDS and ast.unparse(t.value) != "self" for t in targets):
            yield node.lineno
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "setattr":
            yield node.lineno
        if isinstance(node, ast.alias) and node.name.rpartition(".")[2] in ("_native", "cffi"):
            yield node.lineno


def test_only_one_module_can_part_a_pointer_from_its_owner(repository):
    found = [
        f"{path.relative_to(repository)}:{line}"
        for path in (repository / "dilithium_lab/core").rglob("*.py")
        if path.name != "native.py"
        for line in bare_pointers(path.read_text("utf-8"))
    ]
    assert found == []
    assert list(bare_pointers("self._tally.offsets = view\nsetattr(rows, part, view)")) == [1, 2]


@pytest.mark.parametrize(
    "make",
    [
        lambda view: ffi.new("dl_pool *", {"entries": view}),
        lambda view: ffi.new("dl_pool[]", [{"entries": view}]),
        lambda view: ffi.addressof(ffi.new("dl_pool *", {"entries": view}), "count"),
        lambda view: ffi.cast("void *", view),
        lambda view: (pool := ffi.new("dl_pool *"), point(pool, entries=view))[0],
    ],
)
def test_a_pointer_keeps_its_memory_for_as_long_as_it_lasts(make):
    memory = np.zeros(8, np.uint8)
    alive, made = weakref.ref(memory), make(ffi.from_buffer("uint8_t[]", memory))
    del memory
    gc.collect()
    assert alive() is not None
    del made
    assert alive() is None


def test_a_key_in_c_holds_its_configuration():
    signer = dl.scheme("ML-DSA-44").keygen(bytes(32)).signer("p=0", experimental=True)
    config, key = weakref.ref(signer._config.c), pointer_to(signer._expand())
    del signer
    gc.collect()
    assert config() is not None
    assert lib.dl_key_signer(key)
    del key
    assert config() is None


@pytest.mark.parametrize("strategy", ["p=0", "fastest", "low-memory", "tail-reuse"])
def test_counts_under_a_users_key_are_those_of_its_signer(strategy):
    scheme = dl.scheme("ML-DSA-44(tau=2,gamma1=2^13)")
    key, messages = scheme.keygen(bytes(32)), [b"%d" % n for n in range(100)]
    own = {"key": key, "messages": messages, "experimental": True}
    signer = key.signer(strategy.replace("low-memory", "fastest"), experimental=True)
    right = sum(len(signer.trace(message)) for message in messages) / 100
    assert dl.simulate(scheme, None, strategy, **own).mean_attempts == right
    assert dl.compare(scheme, [strategy], timed=1, **own).table["attempts"].iloc[0] == right
    assert sum(map(len, dl.attempts(scheme, None, strategy, **own))) / 100 == right

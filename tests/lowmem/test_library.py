"""The C library as an embedded engineer takes it: the files and the example of docs/firmware.md."""

import re
import subprocess
from pathlib import Path

import pytest

import dilithium_lab as dl
from dilithium_lab.core.binding.native import ffi
from dilithium_lab.core.probes import embedded
from dilithium_lab.core.sets.parameters import c_params

SETS = ["ML-DSA-44", "ML-DSA-65", "ML-DSA-87", "Dilithium2", "Dilithium3", "Dilithium5"]
PREHASHES = {"SHA2-256": 32, "SHA2-384": 48, "SHA2-512": 64, "SHA2-224": 28, "SHA2-512/224": 28}
PREHASHES |= {"SHA2-512/256": 32, "SHA3-224": 28, "SHA3-256": 32, "SHA3-384": 48, "SHA3-512": 64}
PREHASHES |= {"SHAKE-128": 32, "SHAKE-256": 64}
SEED, RND, CONTEXT = b"\1".ljust(32, b"\0"), b"\2".ljust(32, b"\0"), b"\3\4\5"  # of library.c
HERE = Path(__file__).parent
GCC = "arm-none-eabi-gcc"


@pytest.fixture(scope="module")
def page(repository):
    return (repository / "docs" / "firmware.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def sources(page, repository):
    """The include flags and the files of the page's build command."""
    command = re.search(r"```sh\n(arm-none-eabi-gcc .*?)```", page, re.DOTALL)[1]
    words = command.split()
    files = [path for word in words if word.endswith(".c") for path in repository.glob(word)]
    return [f"-I{repository / word[2:]}" for word in words if word.startswith("-I")] + files


def run(*words, **settings):
    done = subprocess.run(list(map(str, words)), capture_output=True, **settings)
    assert done.returncode == 0, (done.stdout + done.stderr).decode()
    return done.stdout.decode()


@pytest.fixture(scope="module")
def build(sources, tmp_path_factory):
    """Links a program for the host. library.c has the hook."""
    folder = tmp_path_factory.mktemp("library")
    flags = ["-O1", "-ffunction-sections", "-fdata-sections", "-DDL_KECCAK_HOOK"]
    run("cc", *flags, "-c", *sources, cwd=folder)
    includes = [word for word in sources if isinstance(word, str)]

    def linked(program):
        objects, output = folder.glob("*.o"), folder / program.stem
        run(
            "cc",
            "-Wall",
            "-Werror",
            *includes,
            program,
            *objects,
            "-Wl,--gc-sections",
            "-o",
            output,
        )
        return output

    return linked


@pytest.fixture(scope="module")
def library(build):
    """Runs a test of library.c, and gives the byte strings that it printed."""
    program = build(HERE / "library.c")
    return lambda name, given=b"": list(map(bytes.fromhex, run(program, name, input=given).split()))


@pytest.fixture(scope="module")
def key():
    return dl.scheme("ML-DSA-44").keygen(SEED)


def test_the_example_signs_and_verifies(page, build, tmp_path):
    example = re.search(r"```c\n(.*?)```", page, re.DOTALL)[1]
    rest = """void dl_lowmem_keccak(uint64_t *);
    void dl_keccak_hook(uint64_t state[25]) { dl_lowmem_keccak(state); }
    int main(void) { static uint8_t zeros[32]; return example(zeros, zeros); }"""
    (tmp_path / "example.c").write_text(example + rest, encoding="utf-8")
    assert run(build(tmp_path / "example.c")) == ""


def test_the_header_shows_nothing_of_research(repository):
    header = repository / "csrc" / "include" / "dilithium_lab_lowmem.h"
    declared = run("cc", "-E", "-P", "-dD", header)
    assert "dl_lowmem_verify" in declared
    assert not re.findall(r"(?i)nonce|strategy|dl_counts|stage|dilithium[235]|round[23]", declared)


@pytest.mark.slow
@pytest.mark.usefixtures("arm_tools")
def test_the_page_names_every_file_of_a_tuned_build(page, sources, repository, tmp_path):
    (tmp_path / "example.c").write_text(re.search(r"```c\n(.*?)```", page, re.DOTALL)[1], "utf-8")
    folder = repository / "csrc" / "kernels" / "armv7em"
    tuned = [*folder.glob("*.S"), folder / "pack.c", folder / "rounding.c", "-DDL_ARMV7EM"]
    flags = ["-mcpu=cortex-m7", "-mthumb", "-mfloat-abi=hard", "-Os", "-ffreestanding", "-nostdlib"]
    rest = [repository / "csrc" / "cortexm" / "string.c", "-lgcc", "-e", "example"]
    run(GCC, *flags, "example.c", *sources, *tuned, *rest, cwd=tmp_path)


@pytest.mark.parametrize(
    "name",
    [
        *("workspaces", "lengths", "arguments", "keys", "interfaces", "hashes"),
        *("matrices", "faults", "slices", "methods"),
    ],
)
def test_slips_are_refused_and_promises_kept(library, name):
    assert library(name) == []


def test_the_constant_sets_sign_as_python_does(library):
    printed = library("sets")
    for name, params, signature in zip(SETS, printed[::2], printed[1::2], strict=True):
        key = dl.scheme(name).keygen(SEED)
        assert params == ffi.buffer(c_params(key.scheme))[:]
        assert signature == key.sign_internal(bytes(300), deterministic=True)


def test_each_form_of_a_message_signs_as_python_does(library, key):
    assert library("forms") == [
        key.sign(bytes(300), bytes(255), rnd=RND),
        key.sign(b"", deterministic=True),
        key.sign_mu(bytes(64), rnd=RND),
        *(key.sign_digest(bytes(n), CONTEXT, prehash=h, rnd=RND) for h, n in PREHASHES.items()),
    ]


def with_checksum(matrix):
    """By its definition: the count, rho and the entries as one number, modulo a prime."""
    data, prime = matrix[:32] + matrix[36:-4], 65274 * 2**32 - 1
    number = matrix[33] + (int.from_bytes(data, "little") << 32)
    checksum = (number * pow(2, -8 * len(data), prime) % prime).to_bytes(6, "little")
    return matrix[:34] + checksum[4:] + matrix[36:-4] + checksum[:4]


def test_a_forged_checksum_passes_but_for_the_full_check_and_verification(library, key):
    matrix = bytearray(embedded.stored_matrix(key.scheme, key.public_key().public_bytes_raw()))
    assert with_checksum(matrix) == matrix
    matrix[5000] ^= 1
    assert library("forged_matrix", with_checksum(matrix)) == []


def test_a_matrix_and_progress_records_of_0e761a3_still_work(library, key):
    plain, reusing = key.signer(), key.signer("prefix-reuse,order=r0", experimental=True)
    assert library("released", (HERE / "0e761a3" / "stored.bin").read_bytes()) == [
        signer.sign(b"stored", deterministic=True) for signer in (plain, plain, reusing)
    ]


def deepest(graph, function):
    """The most stack that gcc's call graph allows, written to or not, given a private key."""
    frames = dict(re.findall(r'title: "([^"]+)" label: "[^"]*?(\d+) bytes \(static', graph))
    assert "(dynamic" not in graph
    edges = re.findall(r'sourcename: "([^"]+)" targetname: "([^"]+)"', graph)

    def depth(name):
        callees = {callee for caller, callee in edges if caller == name}
        callees = {
            callee for callee in callees if not re.search("_from_seed|dl_wipe_deeper_stack", callee)
        }
        return int(frames.get(name, 0)) + max(map(depth, callees), default=0)

    return depth(function)


@pytest.mark.usefixtures("arm_tools")
def test_the_painted_stack_is_no_less_than_the_compiler_s_worst_case(sources, tmp_path):
    flags = ["-mcpu=cortex-m4", "-mthumb", "-Os", "-ffreestanding", "-fcallgraph-info=su"]
    run(GCC, *flags, "-Wall", "-Wextra", "-Wshadow", "-Werror", "-c", *sources, cwd=tmp_path)
    graph = "".join(path.read_text(encoding="utf-8") for path in tmp_path.glob("*.ci"))
    measured = dl.footprint("ML-DSA-44", "low-memory", kernels="portable")
    # The calls hand over to these, and their own frames are gone by then.
    workers = {"keygen": "generate_and_wipe", "sign": "dl_sign_prepared"}
    for operation, worker in (workers | {"verify": "verify_rows"}).items():
        name = re.search(rf'title: "([^"]*\b{worker})"', graph)[1]
        caller = getattr(measured, operation).stack_bytes - deepest(graph, name)
        assert 0 <= caller <= 80, operation  # the harness's frame

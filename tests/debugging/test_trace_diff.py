"""A dump is matched to a trace, and the first difference is named and explained."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dilithium_lab as dl

Q = 8380417
BIT_REVERSED = [int(f"{j:08b}"[::-1], 2) for j in range(256)]


@pytest.fixture(scope="module")
def trace():
    return dl.scheme("ML-DSA-44").keygen(bytes(range(32))).trace(b"31")


def wide(trace, name):
    return trace.values()[name].astype(np.int64)


def line(name, values):
    return f"{name} = {', '.join(map(str, np.ravel(values)))}\n"


@pytest.mark.parametrize("form", ["centred", "mod-q"])
@pytest.mark.parametrize("name", ["trace.json", "trace.npz", "hex"])
def test_a_saved_trace_reads_back_equal(trace, tmp_path, name, form):
    dl.save_trace(trace, tmp_path / name, form=form)
    diff = dl.diff_trace(trace, tmp_path / name)
    expected = [n for n in trace.values() if name != "hex" or not n.endswith("outcome")]
    assert [found.name for found in diff.comparisons] == expected
    assert diff.equal, diff
    assert not diff.ignored
    assert not any(found.note for found in diff.comparisons)


@given(data=st.data())
def test_any_one_wrong_coefficient_is_located(trace, data):
    arrays = {n: v for n, v in trace.values().items() if isinstance(v, np.ndarray)}
    name = data.draw(st.sampled_from(list(arrays)))
    index = tuple(data.draw(st.integers(0, length - 1)) for length in arrays[name].shape)
    wrong = arrays[name].copy()
    wrong[index] += data.draw(st.sampled_from([1, 2, 1000]))
    first = dl.diff_trace(trace, {name: wrong}).first
    assert (first.name, first.index, first.differing) == (name, index, 1)
    assert (first.ours, first.theirs, first.convention) == (arrays[name][index], wrong[index], None)


def test_first_means_first_in_the_algorithm_and_not_in_the_dump(trace):
    dump = {name: wide(trace, name) for name in ("attempt1.z", "attempt1.w", "keygen.s1_hat")}
    dump["attempt1.z"][0, 0] += 1
    dump["attempt1.w"][2, 7] += 1
    dump["keygen.s1_hat"] *= 2**32
    diff = dl.diff_trace(trace, dump)
    assert diff.first.name == "keygen.s1_hat"
    assert (diff.first_unexplained.name, diff.first_unexplained.index) == ("attempt1.w", (2, 7))


@pytest.mark.parametrize(
    ("name", "change", "convention"),
    [
        ("attempt0.y_hat", lambda a: a * 2**32 % Q, "a Montgomery factor of 2^32"),
        ("attempt0.w_hat", lambda a: a * pow(2, -32, Q) % Q - Q, "a Montgomery factor of 2^-32"),
        (
            "attempt0.w",
            lambda a: a * 256 % Q,
            "a factor of 256 (an inverse NTT that is not scaled)",
        ),
        ("keygen.A_hat", lambda a: a[..., BIT_REVERSED], "bit-reversed order"),
        ("keygen.A_hat", lambda a: a.swapaxes(0, 1), "rows and columns swapped"),
        ("attempt0.c", lambda a: -a, "the opposite sign"),
        ("attempt0.cs2", lambda a: -a % 2**32, "the opposite sign"),
        ("keygen.s2", lambda a: 2 - a, "the opposite sign and an offset of 2, as in an encoding"),
        ("keygen.s1", lambda a: dl.kernels.ntt(a), "the NTT of it"),
        ("keygen.t", lambda a: a.reshape(4, 16, 16).swapaxes(1, 2), "another order"),
        (
            "attempt1.c_hat",
            lambda a: -a[BIT_REVERSED][:16] * 2**32 % Q,
            "bit-reversed order and the opposite sign and a Montgomery factor of 2^32",
        ),
    ],
)
def test_conventions_are_recognised(trace, name, change, convention):
    diff = dl.diff_trace(trace, {name: change(wide(trace, name))})
    assert diff.first.convention == convention
    assert diff.first_unexplained is None


def test_noise_is_no_convention(trace):
    noise = np.random.default_rng(0).integers(Q, size=(4, 256))
    for name in ("keygen.s1", "attempt0.h", "attempt0.w"):
        for wrong in (noise, noise % 2, noise * 0):
            assert dl.diff_trace(trace, {name: wrong}).first.convention is None


def test_other_representatives_are_equal(trace):
    z = wide(trace, "attempt0.z")
    for same in (z % Q, z + Q, z % 2**19, z % 2**32, z.astype(float)):
        assert dl.diff_trace(trace, {"attempt0.z": same}).equal


def test_bytes_are_explained(trace):
    tr = trace.keygen["tr"]
    assert dl.diff_trace(trace, {"tr": tr[::-1]}).first.convention == "bytes in reversed order"
    assert "32 bytes, not 64" in dl.diff_trace(trace, {"tr": tr[:32].hex()}).first.note


def test_a_wrong_nonce_is_traced_to_its_polynomial(trace):
    shifted = dl.kernels.expand_mask(trace.scheme, trace.setup["rho_double_prime"], 1)
    first = dl.diff_trace(trace, {"attempt1.y": shifted}).first
    assert first.note == "that polynomial is our attempt0.y[1]"


def test_the_reference_codes_r0_is_a_convention():
    trace = dl.scheme("ML-DSA-44").keygen(bytes(range(32))).trace(b"6")
    index = next(i for i, a in enumerate(trace) if np.any(a.values["r0"] != a.values["u"]))
    first = dl.diff_trace(trace, {f"attempt{index}.r0": trace[index].values["u"]}).first
    assert "w0 - c s2" in first.convention


def test_an_attempt_too_many_is_a_difference(trace):
    first = dl.diff_trace(trace, {"attempt3.y": trace[0].values["y"]}).first
    assert "done after attempt 2" in first.note


def test_a_printed_log_is_followed_through_its_attempts(trace, tmp_path):
    log = f"Our signer, build 7\nrhoprime: {trace.keygen['rho_prime'].hex(':')}\n"
    log += f"rhoprime:\n  {trace.setup['rho_double_prime'].hex(' ').upper()}\n"
    for index, attempt in enumerate(trace):
        z = attempt.values["z"].copy()
        z[1, 9] += index == 1
        log += line("y[0]", attempt.values["y"][0, :8]) + line("w_0", attempt.values["w"][0])
        log += "z = [\n" + "".join(f"  {row.tolist()},\n" for row in z) + "]\nchecking\n"
    log += "--- Verify ---\n" + line("w1", trace.verification["w1_prime"])
    (tmp_path / "log.txt").write_text("\ufeff" + log, newline="\r\n")
    diff = dl.diff_trace(trace, tmp_path / "log.txt")
    assert [(found.name, found.index) for found in diff.differences] == [("attempt1.z", (1, 9))]
    assert [found.name for found in diff.comparisons] == [
        "keygen.rho_prime",
        "setup.rho_double_prime",
        *(f"attempt{index}.{name}" for index in range(3) for name in "ywz"),
        "verification.w1_prime",
    ]


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_a_test_benchs_hex_file_is_read(trace, tmp_path, ending):
    words = [f"{value % 2**19:05X} // y" for value in trace[1].values["y"][2]]
    (tmp_path / "attempt1.y_2.hex").write_bytes(ending.join(["// 0x00", *words]).encode())
    (found,) = dl.diff_trace(trace, tmp_path).comparisons
    assert (found.name, found.index, found.equal, found.compared) == ("attempt1.y", (2,), True, 256)


def test_a_dump_of_the_accepted_attempt_alone_is_found(trace):
    y = trace[-1].values["y"].copy()
    y[3, 255] += 1
    assert dl.diff_trace(trace, {"y": y}).first.name == "attempt2.y"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"hello\n", "no value that a trace has"),
        (b'{"s1": [1, 2', "not valid JSON"),
        (b'{"s1": [1.5, 2]}', "s1: expected whole numbers"),
        (b'{"s1": [[1], [1, 2]]}', "different lengths"),
        (b'{"y": [1], "y": [2]}', "appears twice"),
        (b'{"rho": "xyz"}', "rho: bytes must be hexadecimal"),
        (b"s1 = 7fe000 7fe001", "hexadecimal needs 0x"),
        (b"s1 = -1" + b"0" * 30, "64 bits"),
        (b"\xff\xfe", "UTF-8"),
        (b"PK\3\4 broken", "not a .npz"),
        (b'{"a":' * 100_000, "nested too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_dump_is_refused_by_cause(cli, tmp_path, content, cause):
    (tmp_path / "dump").write_bytes(content)
    assert cause in cli("trace", "ML-DSA-44", "--diff", "dump", code=2).stderr


def test_the_command_takes_its_inputs_from_the_dump(cli, tmp_path):
    inputs = ("--key-seed", "ab" * 32, "--message", "hi", "--context", "c", "--rnd", "01" * 32)
    cli("trace", "ML-DSA-44", *inputs, "--out", "ours.json")
    assert cli("trace", "ML-DSA-44", "--diff", "ours.json", "--format", "json").json["equal"]

    document = json.loads((tmp_path / "ours.json").read_text())
    document["attempts"][0]["w1"][1][5] += 1
    (tmp_path / "theirs.json").write_text(json.dumps(document))
    assert "attempt0.w1[1][5]" in cli("trace", "ML-DSA-44", "--diff", "theirs.json", code=1).stdout


PRINTED = {
    "numpy repr": lambda y: f"y[0] = {y[0]!r}\n",
    "ellipsis": lambda y: line("y", y[0, :8]).replace("\n", ", …\n"),
    "C initialiser": lambda y: f"static const int32_t y[L][256] = {{{line('', y)[3:]}}};",
    "a line each": lambda y: "".join(f"y[0][{i}] = {y[0, i]}\n" for i in range(8)),
    "flat lines": lambda y: "".join(f"y[{i}]: {x}\n" for i, x in enumerate(y.ravel())),
    "members": lambda y: "".join(f"y.vec[0].coeffs[{i}] = {x}\n" for i, x in enumerate(y[0])),
    "Verilog": lambda y: line("y", [f"24'h{x % 2**24:06x}" for x in y[0]]),
    "numpy summary": lambda y: f"y = {y}\n",
}


@pytest.mark.parametrize("printed", PRINTED)
def test_logs_are_read_as_programs_print_them(trace, tmp_path, printed):
    y, log = trace[0].values["y"].copy(), tmp_path / "log.txt"
    log.write_text(PRINTED[printed](y), encoding="utf-8")
    assert dl.diff_trace(trace, log).equal
    y[0, 2] += 1
    log.write_text(PRINTED[printed](y), encoding="utf-8")
    first = dl.diff_trace(trace, log).first
    assert (first.name, first.index, first.differing) == ("attempt0.y", (0, 2), 1)


def test_bytes_may_be_abridged_unpadded_and_under_greek_names(trace, tmp_path):
    rho, pk, log = trace.keygen["rho"], trace.keygen["pk"], tmp_path / "log.txt"
    log.write_text(f"ρ = {rho[:8].hex()}...\n" + line("pk", [*map(hex, pk)]), encoding="utf-8")
    found = [(c.name, c.equal, c.compared) for c in dl.diff_trace(trace, log).comparisons]
    assert found == [("keygen.rho", True, 8), ("keygen.pk", True, len(pk))]
    assert dl.diff_trace(trace, {"rho": f"{rho[:3].hex()}00..."}).first.index == (3,)
    assert not dl.diff_trace(trace, {"rho": rho[:8].hex()}).equal


def test_a_hex_file_may_have_addresses_but_no_gap(trace, tmp_path):
    words, path = [f"{x % Q:06x}" for x in wide(trace, "attempt0.w")[0]], tmp_path / "w.hex"
    path.write_text("\n".join(["@0000", *words[:26], "@001A", *words[26:]]))
    assert dl.diff_trace(trace, path).comparisons[0].compared == 256
    assert dl.diff_trace(trace, path).equal
    path.write_text("\n".join(["@10", *words]))
    with pytest.raises(ValueError, match="@10 should be @0"):
        dl.diff_trace(trace, path)


def test_an_offset_on_unsigned_values_is_a_fault_and_no_convention(trace):
    dump = {
        "attempt0.w1": wide(trace, "attempt0.w1") + 1,
        "attempt0.h": 1 - wide(trace, "attempt0.h"),
    }
    assert [found.convention for found in dl.diff_trace(trace, dump).differences] == [None, None]


def test_a_dump_that_names_another_scheme_is_not_equal(trace):
    for name, is_equal in (("ML-DSA-44", True), ("mldsa44", True), ("ML-DSA-65", False)):
        assert dl.diff_trace(trace, {"scheme": name, "rho": trace.keygen["rho"]}).equal is is_equal


def test_a_trace_that_release_0e761a3_saved_is_equal(cli, repository):
    saved = repository / "tests/released/0e761a3/trace.npz"
    result = cli("trace", "ML-DSA-44", "--diff", saved, "--format", "json").json
    assert [found["name"] for found in result["comparisons"]] == list(np.load(saved))


def test_a_hex_file_of_ours_that_was_cut_short_is_refused(trace, tmp_path):
    dl.save_trace(trace, tmp_path)
    path = tmp_path / "attempt0.y.hex"
    path.write_text(path.read_text()[:-7])
    with pytest.raises(ValueError, match="states 1024 words, and it holds 1023"):
        dl.diff_trace(trace, path)


def memory(values, count, width, order=-1):
    words = values.reshape(-1, count)[:, ::order].tolist()
    bits = ("".join(f"{value % 2**width:0{width}b}" for value in word) for word in words)
    return [f"{int(word, 2):0{-(-len(word) // 4)}x}" for word in bits]


@pytest.mark.parametrize("order", [-1, 1])
@pytest.mark.parametrize(
    ("name", "count", "width", "modulus"),
    [
        ("keygen.s1_hat", 4, 24, Q),
        ("keygen.A_hat", 2, 32, 2**32),
        ("attempt0.w", 4, 23, Q),
        ("attempt0.y", 256, 24, 2**24),
        ("attempt0.z", 2, 20, 2**20),
        ("attempt0.w1", 4, 6, Q),
        ("keygen.s1", 8, 4, 16),
        ("attempt2.h", 32, 1, Q),
    ],
)
def test_a_word_may_hold_several_coefficients(trace, tmp_path, name, count, width, modulus, order):
    values, path = wide(trace, name), tmp_path / f"{name}.hex"
    path.write_text("\n".join(memory(values % modulus, count, width, order)))
    (found,) = dl.diff_trace(trace, path).comparisons
    assert (found.equal, found.compared) == (True, values.size)
    values[1, ..., 6] ^= 1
    path.write_text("\n".join(memory(values % modulus, count, width, order)))
    index = dl.diff_trace(trace, path).first_unexplained.index
    assert (index[0], index[-1]) == (1, 6)


def test_wide_words_may_be_in_a_log_and_have_a_convention_but_no_stray_bit(trace):
    values = wide(trace, "keygen.s1_hat") % Q
    words = [f"96'h{word}" for word in memory(values, 4, 24)]
    assert dl.diff_trace(trace, {"s1_hat": " ".join(words[:3])}).comparisons[0].compared == 12
    assert not dl.diff_trace(trace, {"s1_hat": " ".join([f"0x1{words[0][4:]}", *words[1:]])}).equal
    scaled = [f"0x{word}" for word in memory(values * 2**32 % Q, 4, 24)]
    assert "Montgomery" in dl.diff_trace(trace, {"s1_hat": scaled}).first.convention


def test_a_dump_that_ends_on_a_rejected_attempt_says_so(trace):
    dump = {f"attempt{n}.z": trace[n].values["z"] for n in (0, 1)}
    diff = dl.diff_trace(trace, dump)
    assert diff.equal
    for rendering in (str(diff), diff.to_csv(), diff.to_latex(), str(diff.to_dict())):
        assert "ends on attempt 1, which must be rejected" in rendering
    for more in ({"attempt2.z": trace[2].values["z"]}, {"signature": trace.signature}):
        assert dl.diff_trace(trace, dump | more).ending is None


@pytest.mark.parametrize("name", ["keygen", "sign", "verify"])
def test_nists_intermediate_values_are_equal(cli, vectors, name):
    path = vectors / "nist-draft" / f"ML-DSA-44-{name}.txt"
    cli("trace", "ML-DSA-44-ipd", "--diff", path, "--ignore", "c1Tilde")  # which is all zeros

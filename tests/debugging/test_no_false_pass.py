"""A dump is equal only if every number in it was compared, or ignored on request."""

import hashlib
import json
import random
import re
import shlex
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dilithium_lab as dl
from dilithium_lab.debugging import labels
from dilithium_lab.debugging.entries import Dump
from dilithium_lab.debugging.reference import Reference

SEED = bytes(range(32))
KEY = dl.scheme("ML-DSA-44").keygen(SEED)
TRACE = KEY.trace(b"31")
Y, RHO, TR = TRACE[0].values["y"], TRACE.keygen["rho"], TRACE.keygen["tr"]


def listed(values, form="{}", separator=", "):
    return separator.join(form.format(value) for value in np.ravel(values).tolist())


@pytest.fixture
def diff(tmp_path):
    def run(log, trace=TRACE, **options):
        (tmp_path / "log").write_text(log, encoding="utf-8")
        return dl.diff_trace(trace, tmp_path / "log", **options)

    return run


@pytest.fixture
def command(cli):
    def run(log, *flags, code, scheme="ML-DSA-44"):
        return cli("trace", scheme, *flags, "--diff", "-", stdin=log.encode(), code=code)

    return run


def in_rows(prefix):
    rows = (listed(Y[0, at : at + 8]) for at in (0, 8, 16))
    return f"{prefix}y =\n" + "".join(f"{prefix}{row},\n" for row in rows)


NORM, W = TRACE[0].norm_z, TRACE[0].values["w"][0] % 8380417
ROUNDS = 8
ROW, REST = listed(Y[0, :8]), listed(Y[0, 8:16])
PREFIXES = ["[DEBUG] ", "# ", "// ", "DEBUG: ", "INFO:root:", "[  12.345678] ", "# 1250 ns: "]
PREFIXES += ["2025-01-31 12:00:01,123 [signer] ", "sign.c:120: ", "\x1b[32m", "[cycle=1250] "]
LOGS = {
    **{f"prefix {prefix!r}": in_rows(prefix) for prefix in PREFIXES},
    "a label on its own line": f"y\n{ROW}\n{REST}\n",
    "a label with no sign": f"y[0] {ROW}\n",
    "a tag before the label": f"signer: y = {ROW}\n",
    "a label in brackets": f"[y]\n{ROW}\n",
    "a label between dashes": f"--- y ---\n{ROW}\n",
    "a signal's path": f"tb.dut.y = {ROW}\n",
    "a row of CSV": f"y,{ROW}\n",
    "a stray line": f"y = {ROW}\ninterrupt served\n{REST}\n",
    "a remark": f"y = {ROW} // the mask\n{REST} # goes on\n",
    "a value after #": f"y = {ROW} # y[1] = {listed(Y[1, :8])}\n",
    "two in a line": f"attempt 1: kappa=4 norm_z={TRACE[1].norm_z}\n",
    "numpy scalars": f"y = {list(Y[0, :8])}\ny[1] = [\n{listed(Y[1, :8], 'np.int32({})')}]\n",
    "numpy's summary": f"y = {Y!r}\n",
    "a summary of A": f"A_hat = {TRACE.keygen['A_hat']}\n",
    "both ends of a polynomial": f"y[1] = [{listed(Y[1, :3])}, ..., {listed(Y[1, -2:])}]\n",
    "both ends of bytes": f"tr = {TR[:6].hex()}...{TR[-6:].hex()}\n",
    "one coefficient": f"y[2][200] = {Y[2, 200]}\n",
    "a long run with a gap": "".join(f"y[0][{i}] = {Y[0, i]}\n" for i in [*range(20), 30, 31]),
    "decimal bytes": f"rho = {list(RHO)}\ntr: {listed(list(TR), separator=' ')}\n",
    "Java's bytes": f"rho = {np.frombuffer(RHO, np.int8).tolist()}\n",
    "a wide Verilog word": f"# rho = 256'h{RHO.hex('_', 4)};\n",
    "a byte to a line": "".join(f"rho[{i}] = 0x{byte:02x}\n" for i, byte in enumerate(RHO)),
    "hex on lines": f"tr:\n{TR[:32].hex()}\n{TR[32:].hex()}\n",
    "hex with colons": f"tr:\n{TR[:32].hex(':')}:\n{TR[32:].hex(':')}\n",
    "the message": f"message = 3331\ncontext =\nmlen = 2\nk = 4\nrho = {RHO.hex()}\n",
    "a table": f"| name | value |\n|---|---|\n| norm_z | {NORM} |\n| y[0] | {ROW} |\n",
    "NIST's": f"Signing -- ML-DSA-44\n||z||{NORM}, r0 too large\nw = A * y: {listed(W[:8])}\n",
    "a declaration": f"static const int32_t y[4][256] = {{{{{ROW}}}}};\nsigning is done\n",
    "a stated length": f"rho (32 bytes): {RHO.hex(' ')}\nall done\n",
    "offsets": f"tr:\n0000: {TR[:32].hex(' ')}\n0020: {TR[32:].hex(' ')}\n",
    "noise amid rows": f"y =\n{ROW}\ncycles: 7700\n12:00:01 irq served\n{REST}\n",
    "wide words": f"w = 48'h{W[1]:06x}{W[0]:06x}, 48'h{W[3]:06x}{W[2]:06x}\n",
    "JSON": json.dumps({"attempts": [{"attempt": 1, "kappa": 4}], "y_0": Y[0, :8].tolist()}),
}
# What names a type, a radix or a colour; and the numbers that the layouts' advice ignores.
NOTATION = r"int32|(256|48)'h|0x|\x1b\[32m"
NOISE = ["0000:", "0020:", "7700", "12:00:01 irq", *PREFIXES[:-2], PREFIXES[-1]]
NO_VALUE = re.compile("|".join([NOTATION, *map(re.escape, sorted(NOISE, key=len)[::-1])]))
NUMBER = re.compile(r"(?<![\w\[.|-])-?\d+(?![\w.:-]|\] ?[=\[:|])")
NOT_NUMBERS = ["x", "X", "xxxxxx", "zz", "z", "nan", "inf", "None", "null", "?", "-", "ERR", "1.5"]
SENTENCES = ["norm_z equals 5", "| foo | 5 |", "took 5 ms", "r7 is set", "see attempt 1 above", "٣"]


def advice(result):
    """The patterns in the printed advice, as a shell would pass them."""
    words = shlex.split(str(result).partition("ignore=[...]):")[2])
    assert set(words[::2]) <= {"--ignore"}
    return words[1::2]


def damages(log, rng):
    """The log with a digit changed, a number that is none, or a sentence more."""
    masked = NO_VALUE.sub(lambda found: "~" * len(found[0]), log)
    digits = [found.start() for found in re.finditer(r"\d", masked)]
    numbers = [found.span() for found in NUMBER.finditer(masked)]
    at = rng.choice(digits)
    yield f"{log[:at]}{(int(log[at]) + rng.randrange(1, 10)) % 10}{log[at + 1 :]}"
    if numbers:
        word, damaged = rng.choice(NOT_NUMBERS), log
        for start, end in numbers[rng.randrange(len(numbers)) :][: rng.choice([1, 999])][::-1]:
            damaged = damaged[:start] + word + damaged[end:]
        yield damaged
    at = rng.choice([0, *(found.end() for found in re.finditer("\n", log))])
    yield f"{log[:at]}{rng.choice(SENTENCES)}\n{log[at:]}"


def is_equal(diff, log, **options):
    try:
        return diff(log, **options).equal
    except ValueError:
        return False


@pytest.mark.parametrize("style", LOGS)
def test_no_number_can_be_damaged_unseen_even_after_following_the_advice(diff, style):
    log, rng = LOGS[style], random.Random(style)
    result = diff(log)
    assert not result.differences, result
    has_noise = any(noise in log and re.search(r"\d", noise) for noise in NOISE)
    assert result.equal is not has_noise, result
    ignore = advice(result)
    assert diff(log, ignore=ignore).equal
    for _ in range(ROUNDS):
        for damaged in damages(log, rng):
            assert not is_equal(diff, damaged, ignore=ignore), damaged


SOUP = """y y[0] w1 rho norm_z kappa attempt verify sign. message outcome tmp ||z|| NTT( -ct0 is x z
= = : : , ; | # // [ ] { } ( ) ... ' " - * . 0 1 4 12:00 0x 24'h b' shape=(
int32_t dtype= ML-DSA-44"""


def test_a_wrong_number_is_seen_in_any_company(diff):
    rng, words = random.Random(0), [*SOUP.split(), *"\n\n\n\n"]
    for _ in range(25 * ROUNDS):
        soup = rng.choices(words, k=rng.randrange(10))
        soup.insert(rng.randrange(len(soup) + 1), "7654321")
        log = f"rho = {RHO.hex()}\n" + "".join(word + rng.choice(["", " ", " "]) for word in soup)
        assert not is_equal(diff, log), log


def test_that_fails_if_other_text_is_not_checked(diff, monkeypatch):
    monkeypatch.setattr(Dump, "has_number", lambda dump, text: False)
    with pytest.raises(AssertionError):
        test_no_number_can_be_damaged_unseen_even_after_following_the_advice(diff, "a remark")


def test_nor_can_a_digit_of_a_hex_file(tmp_path):
    text = f"// 0x0000\n{listed(W[:4], '{:06x}', ' ')} // w\n@4 {W[4]:06X}\n{W[5]:x}\n"
    for at in [None, *(found.start() for found in re.finditer(r"\d(?!x)", text))]:
        digit = "" if at is None else f"{int(text[at]) ^ 1}{text[at + 1 :]}"
        (tmp_path / "w.hex").write_text(text[:at] + digit)
        assert is_equal(lambda path: dl.diff_trace(TRACE, path), tmp_path) is (at is None)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["keygen", "sign", "verify"])
def test_nor_can_one_in_nists_files(command, vectors, name):
    lines = (vectors / "nist-draft" / f"ML-DSA-44-{name}.txt").read_text().splitlines(True)
    rng, flags = random.Random(name), ("--ignore", "c1Tilde")
    places = [n for n, line in enumerate(lines) if re.search(r"\d", line) and "c1T" not in line]
    for n in rng.sample(places, 4) + sorted(places, key=lambda n: len(lines[n]))[:2]:
        log = "".join([*lines[:n], next(damages(lines[n], rng)), *lines[n + 1 :]])
        assert command(log, *flags, scheme="ML-DSA-44-ipd", code=None).code in (1, 2)


@pytest.mark.parametrize("word", NOT_NUMBERS)
@pytest.mark.parametrize("separator", [" ", ", ", "\n"])
def test_a_polynomial_that_goes_on_with_no_numbers_is_not_equal(diff, word, separator):
    for count in (4, 256):
        start = f"rho = {RHO.hex()}\ny = {listed(Y[0, :count], separator=' ')}"
        assert diff(f"{start}\nthat is all\n").equal
        assert not is_equal(diff, start + (separator + word) * 252)


@pytest.mark.parametrize("word", ["ERR", "None", "?", "z"])
def test_nor_is_one_that_a_lone_word_breaks_off(diff, word):
    head = f"rho = {RHO.hex()}\n"
    for start in ("y", f"y = {Y[0, 0]}", f"y[0] = {Y[0, 0]}", f"y = {ROW}"):
        assert diff(f"{head}{start}\n{word}\n").ignored == (word,)
        assert diff(f"{head}{start}\n{word}\n", ignore=word).equal
    for whole in (f"y[0][5] = {Y[0, 5]}", f"y[0] = {listed(Y[0])}", f"y = {ROW}, ...", "k = 4"):
        assert diff(f"{head}{whole}\n{word}\n").equal


def test_lines_of_one_shape_are_each_read_with_their_own_digits(diff):
    assert diff(f"rho = {RHO.hex()}\nis ML-DSA-44\nis ML-DSA-65").ignored == ("is ML-DSA-#",)
    assert diff(f"rho = {RHO.hex()}\nnext is s1 then\nnext is s3 then").ignored == (
        "next is s3 then",
    )
    assert diff("k = 4.5\nk = 4.0").comparisons[0].equal
    log = f"rho = {RHO.hex()}\ntook 12 ms\ntook 13 ms"
    assert diff(log, ignore="took 12").not_compared[0].lines == [(3, 3)]


@given(
    at=st.integers(0, 3),
    stray=st.sampled_from(
        ["", "#", "[x]", "oops", "t:", "--- verify ---", "z", "a = b", "(", "ab"]
    ),
    head=st.sampled_from(["", "# ", "row ", "see: ", "x ", "y[9] = ", "| ", "* "]),
)
def test_a_wrong_row_is_never_equal_whatever_stands_before_it(diff, at, stray, head):
    rows = [listed(row) for row in Y]
    rows[at] = f"{stray}\n{head}{listed(Y[at] + (np.arange(256) == 100))}"
    assert not diff(f"rho = {RHO.hex()}\ny =\n" + "\n".join(rows)).equal


@pytest.mark.parametrize(
    ("more", "label", "lines"),
    [
        ("temp = 1, 2\n3, 4", "temp", [(2, 3)]),
        ("temp\n1 2 3 4", "temp", [(3, 3)]),
        ("[DEBUG] cycles: 77", "cycles", [(2, 2)]),
        ("done in 12 ms", "done in # ms", [(2, 2)]),
        ("built for avx2", "built for avx2", [(2, 2)]),
        ("ML-DSA-65", "ML-DSA-#", [(2, 2)]),
        ("it's 3 * $4 `a`", "it's # \\* $# `a`", [(2, 2)]),
        ("and so norm_z is 5 here", "and so norm_z is # here", [(2, 2)]),
        ("sign. = 5", "sign.", [(2, 2)]),
        ("dtype=5", "dtype", [(2, 2)]),
        (f"-y = {ROW}", "-y", [(2, 2)]),
        ("w - cs2 = 1 2\n3 4", "w - cs2", [(2, 3)]),
        ("accepted: attempt 1", "accepted: attempt #", [(2, 2)]),
        ("NTT of y = 1 2", "NTT of y", [(2, 2)]),
        ("message:\n  hello", "hello", [(3, 3)]),
        (f"y = {ROW}, x, x", "y", [(2, 2)]),
        (f"y = {ROW}\nxxxxxx", "y", [(2, 3)]),
        (f"y = {ROW} oops", "oops", [(2, 2)]),
        ("y[4] = 1 2", "y[4]", [(2, 2)]),
        ("norm_z = None", "None", [(2, 2)]),
        ("--- verify ---\n1 2 3", "#", [(3, 3)]),
    ],
)
def test_what_was_not_compared_is_listed_with_what_to_ignore(diff, command, more, label, lines):
    log = f"rho = {RHO.hex()}\n{more}\n"
    result = diff(log)
    assert (result.equal, result.differences) == (False, [])
    assert [(record.label, record.lines) for record in result.not_compared] == [(label, lines)]
    assert advice(result) == [label]
    assert command(log, "--message", "31", code=1).stdout == f"{result}\n"
    assert "Ignored: " in command(log, "--message", "31", "--ignore", label, code=0).stdout
    assert not diff(f"{log}norm_r0 = 1\n", ignore=label).equal


@pytest.mark.parametrize("pattern", ["done", "done*", "*ms", "done in * ms", "done in 12 ms"])
def test_a_sentence_may_be_ignored_by_how_it_starts(diff, pattern):
    log = f"rho = {RHO.hex()}\n[INFO] done in 12 ms\n"
    assert diff(log, ignore=pattern).equal
    assert not diff(f"{log}undone 12", ignore=pattern).equal


def test_a_waived_line_amid_a_value_does_not_hide_the_rest(diff):
    log = f"y = {ROW}\ncycles: 77\n"
    assert diff(log + REST, ignore="cycles").comparisons[0].compared == 16
    assert diff(log + ROW, ignore="cycles").first.index == (0, 8)


def test_a_mapping_or_a_folder_has_nothing_passed_over_either(tmp_path):
    assert dl.diff_trace(TRACE, {"rho": RHO, "title": "a run", "hedged": False}).equal
    for more in (
        *({"temp": [1]}, {"title": "run 7"}, {"run 7": {}}, {"version": 2}, {"blob": RHO}),
        *({"y": None}, {"y": [Y[0, 0], None]}, {"y": []}, {"y": np.full(4, np.nan)}),
        *({"attempt0.nonces": [0, 1, 2, 4]}, {"attempt0.outcome": "z 5"}, {"w": {"0": [1]}}),
    ):
        assert not dl.diff_trace(TRACE, {"rho": RHO, **more}).equal
    with pytest.raises(ValueError, match="expected one of accept"):
        dl.diff_trace(TRACE, {"attempt0.outcome": "ok"})
    (tmp_path / "rho.hex").write_text(RHO.hex("\n"))
    (tmp_path / "README").write_text("From my run.")
    assert dl.diff_trace(TRACE, tmp_path).equal
    (tmp_path / "y.txt").write_text(ROW)
    (tmp_path / "more").mkdir()
    assert dl.diff_trace(TRACE, tmp_path).ignored == ("more", "y.txt")


def test_too_few_bits_are_no_twos_complement():
    at = int(np.flatnonzero(Y[0] < 0)[0])
    narrow = Y[0, at] % 2 ** (int(-Y[0, at]).bit_length() + 1)
    assert narrow < 2**17
    assert not dl.diff_trace(TRACE, {f"attempt0.y[0][{at}]": [narrow]}).equal


def test_an_empty_name_and_inputs_alone_are_bad_input(cli, command):
    assert "name is empty" in cli("trace", "ML-DSA-44", "--diff", "", code=2).stderr
    assert "but for its inputs" in command(f"xi = {SEED.hex()}\nmessage = 00", code=2).stderr


@pytest.mark.parametrize("written", ["6869", "hi", '"hi"', "b'hi'", "[104, 105]"])
def test_the_message_and_context_are_taken_from_the_dump_or_compared(diff, command, written):
    log = f"msg = {written}\nctx = 63\nsig = {KEY.sign(b'hi', b'c', deterministic=True).hex()}\n"
    command(log, code=0)
    assert "setup.message" in command(log, "--message", "ho", code=1).stdout
    assert "setup.context" in command(log, "--context", "", code=1).stdout
    assert diff(log, KEY.trace(b"hi", b"d")).first.name == "setup.context"


def test_under_a_prehash_the_messages_digest_is_compared(diff):
    trace = KEY.trace(b"hi", prehash="SHA2-256")
    assert diff("message = 6869", trace).equal
    assert not diff("message = 6868", trace).equal


def test_a_mu_with_no_prefix_is_named(command):
    log = f"message = 6869\nmu = {hashlib.shake_256(TR + b'hi').hexdigest(64)}"
    assert "--interface internal" in command(log, code=1).stdout
    command(log, "--interface", "internal", code=0)


FORMULAS = {
    "aHat * s1Hat": "keygen.As1_hat",
    "NTTInverse(aHat * s1Hat)": "keygen.As1",
    "NTT(y)": "attempt0.y_hat",
    "ŷ": "attempt0.y_hat",
    "aHat * NTT(y)": "attempt0.w_hat",
    "w = NTTInverse(aHat * NTT(y))": "attempt0.w",
    "NTT^-1(Â ∘ NTT(y))": "attempt0.w",
    "c*s1": "attempt0.cs1",
    "cHat * t0Hat": "attempt0.ct0_hat",
    "-ct0": "attempt0.minus_ct0",
    "w - cs2 + ct0": "attempt0.hint_input",
    "||z||": "attempt0.norm_z",
    "‖r0‖∞": "attempt0.norm_r0",
    "NTT(t1) * 2^d": "verification.t1_2d_hat",
    "NTT(c) * (NTT(t1) * 2^d)": "verification.ct1_2d_hat",
    "wPrimeApprox": "verification.w_approx",
}


@pytest.mark.parametrize("label", FORMULAS)
def test_a_label_may_be_a_formula(diff, label):
    value = np.array(Reference.of_trace(TRACE).values[FORMULAS[label]])
    (found,) = diff(
        "Signature Generation -- ML-DSA-44\n" * ("attempt" in FORMULAS[label])
        + f"{label}: {value.tolist()}"
    ).comparisons
    assert (found.name, found.equal) == (FORMULAS[label], True)
    assert not diff(f"{label}: {(value + 1).tolist()}").equal


@pytest.mark.parametrize("name", ["ML-DSA-44", "Dilithium1-R2"])
def test_every_value_has_a_label(name):
    reference = Reference.of_trace(dl.scheme(name).keygen().trace(b""))
    assert {name.partition(".")[2] for name in reference.values} <= set(labels.NAMES)


@pytest.mark.parametrize("name", ["ML-DSA-65", "Dilithium3-R2", "Dilithium2-AES"])
def test_a_verifier_needs_only_the_public_key_and_the_signature(diff, command, name):
    key = dl.scheme(name).keygen()
    trace = key.trace(b"m", rnd=b"r" * key.scheme.rnd_bytes)
    head = f"pk = {key.public_key().public_bytes_raw().hex()}\nsig = {trace.signature.hex()}\n"
    c, w1 = (trace.verification[value] for value in ("c", "w1_prime"))
    log = f"{head}message = 6d\nc = {c.tolist()}\nw1 = {w1.tolist()}\n"
    command(log, scheme=name, code=0)
    assert diff(log, key.public_key()).equal
    assert diff(f"{log}w_approx = 1 2", key.public_key()).first.name == "verification.w_approx"
    assert "Not compared: y" in command(f"{log}y = 1 2", scheme=name, code=1).stdout
    command(f"{head}message = 6d", scheme=name, code=0)
    assert "invalid signature" in command(f"{head}message = 6e", scheme=name, code=1).stdout


@pytest.mark.parametrize(
    ("message", "number", "why"),
    [(b"23", 1, "|z| reaches 130994"), (b"6", 9, "|r0| reaches 95154"), (b"28", 8, "81 hints")],
)
def test_an_attempt_that_was_accepted_on_a_bound_is_named(message, number, why):
    trace = KEY.trace(message)
    theirs = trace[number].values
    for dump in (
        {"signature": theirs["c_tilde"] + trace.signature[32:]},
        {"z": theirs["z"]},
        {"c_tilde": theirs["c_tilde"]},
        {f"attempt{number}.outcome": "accept"},
    ):
        note = dl.diff_trace(trace, dump).first.note
        assert f"attempt {number} was accepted exactly on a bound" in note
        assert why in note
    assert "bound" not in dl.diff_trace(trace, {"z": trace[number + 1].values["z"]}).first.note


def test_an_attempt_that_was_rejected_just_inside_a_bound_is_named():
    note = dl.diff_trace(TRACE, {"attempt3.y": Y}).first.note
    assert "attempt 2 is just inside a bound, and must pass: |z| reaches 130993" in note


@pytest.mark.slow
def test_memory_does_not_grow_with_a_log(tmp_path):
    noise = f"[DEBUG] {'waiting for the bus ' * 50}\nbus = {listed(Y[0])}\n"
    (tmp_path / "log").write_text(f"rho = {RHO.hex()}\n" + noise * 2000)
    tracemalloc.start()
    try:
        result = dl.diff_trace(TRACE, tmp_path / "log")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert result.not_compared[0].count == 2000
    assert peak < (tmp_path / "log").stat().st_size / 2

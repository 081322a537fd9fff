"""Each notebook ends with two exercises. These solutions give the answers that it prints."""

import itertools
import re

import numpy as np
import pytest
from docs.leak_exercises import from_alarm_to_key  # noqa: F401
from docs.pages import NOTEBOOKS, cells_of

import dilithium_lab as dl
from dilithium_lab.theory import loop


def tour():
    scheme = dl.scheme("ML-DSA-65")
    key = scheme.keygen(seed=bytes(range(32)))
    attempts, number = max((len(key.trace(b"%d" % number)), number) for number in range(100))
    yield f"Message {number}, with {attempts} attempts"

    yield f"{loop(scheme.replace(tau=39)).mean_attempts:.2f} attempts"


def rejection_rates():
    scheme = dl.scheme("ML-DSA-44")
    roomier = (scheme.replace(omega=omega) for omega in itertools.count(scheme.omega))
    enough = next(custom for custom in roomier if loop(custom).hint_rejection < 1e-3)
    yield f"ω = {enough.omega}, for {enough.signature_bytes - scheme.signature_bytes} more bytes"

    shares = (loop(scheme, name).rejection_shares["z"] for name in ["reference", "r0-first"])
    yield "{:.0%} and {:.0%}".format(*shares)


def repetitions_and_buffers():
    model = loop("ML-DSA-65")
    entries = 64 * 1024 // dl.theory.pool_bytes("ML-DSA-65", packed=True)
    yield f"{entries} entries, and {model.sf(entries):.1%}"

    signer = dl.scheme("ML-DSA-65").keygen(bytes(32)).signer(max_attempts=10)
    gave_up = 0
    for number in range(2000):
        try:
            signer.sign(b"%d" % number, deterministic=True)
        except dl.AttemptsExceeded:
            gave_up += 1
    assert gave_up == pytest.approx(230, abs=45)  # three standard deviations
    yield f"{model.sf(10):.1%} by the model, so about {2000 * model.sf(10):.0f}"


def check_ordering():
    def products(scheme, order):
        return loop(scheme, dl.Strategy(order=order, early_exit="polynomial")).operations[
            "products"
        ]

    saved = (products(name, "z") - products(name, "r0") for name in ["ML-DSA-44", "ML-DSA-87"])
    yield "{:.1f} and {:.1f} products".format(*saved)

    narrow = dl.scheme("ML-DSA-44").replace(gamma1=2**16)
    z_first, r0_first = products(narrow, "z"), products(narrow, "r0")
    yield f"{z_first:.1f} products with z first, and {r0_first:.1f} with r0 first"


def nonce_tail_reuse():
    def saved(name):
        return 1 - loop(name, "tail-reuse").operations["keccak"] / loop(name).operations["keccak"]

    yield f"{saved('ML-DSA-44'):.0%} and {saved('ML-DSA-87'):.0%}"

    needed = dl.theory.leakage("ML-DSA-65", "tail-reuse-z-first").signatures_to_detect()["edge"]
    verdict = dl.leakage("ML-DSA-65", 3 * round(needed), "tail-reuse-z-first").verdict
    yield f"About {round(needed, -3):,.0f}, and the verdict is `{verdict}`"


def low_memory():
    wide, narrow = (dl.theory.memory_budget("ML-DSA-87", w_bits=bits).sign for bits in (32, 24))
    yield f"{wide - narrow:,} bytes"

    z_first, r0_first = (
        loop("ML-DSA-65", f"low-memory,order={order}").operations["keccak"] for order in ("z", "r0")
    )
    yield f"{z_first - r0_first:.0f} permutations"


def vector_kernels():
    scheme = dl.scheme("ML-DSA-65")
    c = (np.arange(256) < scheme.tau).astype(int)
    yield f"{dl.kernels.multiply(c, np.full(256, scheme.eta), 'pspm32').max()}, which is τη"

    z, times = np.array([2**40 - 1]), 0
    while z[0] >= 2**24:
        z, times = dl.kernels.reduce_tailored(z), times + 1
    yield f"{times} times"


def your_own_idea():
    anything = dl.Variant("anything", accept=lambda a: np.ones(len(a), bool))
    yield f"About {round(dl.simulate('ML-DSA-44', 1000, anything, keys=16).valid, 1):.0%}"

    def half_way(a):
        s = a.scheme
        z_and_u = (a["norm_z"] < s.gamma1 - s.beta) & (a["norm_u"] < s.gamma2 - s.beta / 2)
        return z_and_u & (a["norm_ct0"] < s.gamma2) & (a["hint_weight"] <= s.omega)

    run = dl.simulate("ML-DSA-44", 5000, dl.Variant("half-way", accept=half_way), seed=1)
    yield f"About {run.mean_attempts:.1f} attempts"


@pytest.mark.parametrize("notebook", NOTEBOOKS)
def test_the_notebook_ends_with_two_exercises_that_can_be_solved(notebook):
    last = "".join(cells_of(notebook)[-1]["source"])
    assert last.startswith("## Exercises")
    answers = re.findall(r"<summary>Answer</summary>(.*?)</details>", last, re.DOTALL)
    assert len(answers) == 2
    solutions = globals()[notebook.partition("-")[2].replace("-", "_")]  # named as the notebook
    for solved, answer in zip(solutions(), answers, strict=True):
        assert f" {solved}" in answer.replace("\n", " ")

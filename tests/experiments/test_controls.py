"""Each headline must stop holding once its technique, and only that, is taken out of what runs."""

from itertools import pairwise

import numpy as np
import pytest

import dilithium_lab as dl
from dilithium_lab.core.choices.strategies import as_strategy
from dilithium_lab.experiments import registry, times
from dilithium_lab.experiments.bos2022 import emulated as bos
from dilithium_lab.experiments.claims import published
from dilithium_lab.experiments.lab import Lab
from dilithium_lab.experiments.load import Load
from dilithium_lab.experiments.ravi2019 import speed as ravi
from dilithium_lab.experiments.ravi2019.variants import VARIANTS
from dilithium_lab.experiments.ravi2019_slides import timed as slides
from dilithium_lab.experiments.sprenkels2020 import speed as sprenkels
from dilithium_lab.experiments.sprenkels2020.counts import ALGORITHMS
from dilithium_lab.experiments.sprenkels2020.speed import ON_AVX2
from dilithium_lab.experiments.zheng2023 import kernels, reductions, signing
from dilithium_lab.microcontroller.boards import missing_tools
from dilithium_lab.simulation import workload
from dilithium_lab.timing.contest import Timings

R2 = "Dilithium3-R2"
HOLDS = {"reproduced", "same-trend", "larger"}
GONE = {"differs", "inconclusive", "failed"}


def setting(table, name, value):
    return lambda patch: patch.setitem(table, name, value)


def signer_with(**changes):
    class Changed(workload.Configuration):
        def __init__(self, *arguments, **keywords):
            super().__init__(*arguments, **keywords)
            for name, value in changes.items():
                setattr(self.c.params, name, value)

    return lambda patch: patch.setattr(workload, "Configuration", Changed)


def pool_with(change):
    precompute = dl.Signer.precompute
    return lambda patch: patch.setattr(
        dl.Signer, "precompute", lambda signer, *given: precompute(signer, *change(*given))
    )


def without_thinning(patch):
    def unthinned(name, scheme, strategy, backend):
        return operation(name, scheme, strategy and strategy.replace(mask=None), backend)

    operation = slides.Operation
    patch.setattr(slides, "Operation", unthinned)


def without_ifma(patch):
    kernel = reductions.Kernel
    patch.setattr(reductions, "Kernel", lambda *a, ifma: kernel(*a, ifma=ifma and False))


NO_EARLY_EXIT = setting(VARIANTS, "Opt-1", VARIANTS["Ref"])
NO_UNROLLING = setting(VARIANTS, "Opt-2", VARIANTS["Opt-1"])
# Each is an artifact, a pattern for its headlines, and what takes their technique out.
COUNTED = [
    ("ravi2019/rejections", "norm checks", signer_with(omega=78)),
    ("ravi2019/fig3", "Mean attempts", signer_with(beta=100)),
    ("ravi2019/table6", "suffice", signer_with(beta=100)),
    ("ravi2019/table6", "Key and pool", pool_with(lambda attempts, packed: (1, packed))),
    ("ravi2019/table6", "packed", pool_with(lambda attempts, packed: (attempts, False))),
    ("bos2022/tail", "twice the mean", signer_with(beta=60)),
    ("zheng2023/table1", "passing r0", signer_with(beta=60)),
    ("sprenkels2020/table1", "still drawn", setting(ALGORITHMS, "Alg. 2", "r0-first")),
]
EMULATED = [
    ("ravi2019/table4", "Least", NO_EARLY_EXIT),
    ("ravi2019/table4", "Most", NO_UNROLLING),
    ("ravi2019/table3", "x86", NO_UNROLLING),
    ("ravi2019-slides/speedup", "by early evaluation", NO_EARLY_EXIT),
    ("ravi2019-slides/speedup", "thinned", without_thinning),
    ("sprenkels2020/table2", "Cortex", setting(sprenkels._ON_BOARDS, "updated", "r0-first")),
    ("sprenkels2020/table2", "AVX2", setting(ON_AVX2, "updated", "r0-first,early_exit=polynomial")),
    ("bos2022/table2", "RAM|slower", setting(bos._ROWS, "This work", "reference")),
    (
        "zheng2023/table2",
        "r0 before z",
        setting(signing._SIGNERS, "r0 first", ("reference", "ref")),
    ),
    (
        "zheng2023/table3",
        "early exit",
        setting(signing._SIGNERS, "PSPM-TEE", signing._SIGNERS["PSPM"]),
    ),
    (
        "zheng2023/table7",
        "TEE",
        setting(signing._SIGNERS, "AVX2 PSPM-TEE", signing._SIGNERS["AVX2"]),
    ),
]
OF_X86 = [
    ("zheng2023/table6", "PSPM", setting(kernels._METHODS, "PSPM", "reference")),
    (
        "zheng2023/reductions",
        "Montgomery",
        setting(reductions._KERNELS, "tailored", "reduce-montgomery"),
    ),
    ("zheng2023/reductions", "IFMA", without_ifma),
]
WIDTH = (
    "zheng2023/table11",
    "AVX-512",
    setting(signing._SIGNERS, "AVX-512", ("pspm-tee-ntt", "avx2")),
)


def cases(controls):
    ids = [f"{artifact} {words}" for artifact, words, _ in controls]
    return pytest.mark.parametrize(("artifact", "words", "take_out"), controls, ids=ids)


def headlines(artifact, words, seed=1):
    claims = dl.reproduce(artifact, seed=seed, progress=False).claims
    found = claims[claims["headline"].str.contains(words)]
    assert len(found)
    return found.assign(label=found["size"].where(found["size"] != "", found["verdict"]))


def test_every_headline_has_a_control():
    controls = [*COUNTED, *EMULATED, *OF_X86, WIDTH]
    for paper in registry.papers():
        numbers = [number for number in published.load(paper.by_id).values() if number.headline]
        assert numbers
        for number in numbers:
            own = [words for id_, words, _ in controls if id_ == number.cell.artifact]
            assert any(word in number.headline for words in own for word in words.split("|"))


@pytest.mark.slow
@cases(COUNTED)
def test_a_counted_headline_fails_with_a_changed_signer(monkeypatch, artifact, words, take_out):
    simulate = Lab.simulate
    monkeypatch.setattr(Lab, "simulate", lambda lab, s, n, *rest: simulate(lab, s, n // 8, *rest))
    assert set(headlines(artifact, words).label) <= {"reproduced", "erratum"}
    take_out(monkeypatch)
    seed = 100 + COUNTED.index((artifact, words, take_out))  # expanded keys are cached by seed
    assert set(headlines(artifact, words, seed).label) == {"failed"}


def on_the_emulator(tasks, *_, **__):
    """In place of the clock: the cost of the same signer on a Cortex-M4."""

    def cost(task):
        if task.name != "sign" or as_strategy(task.strategy).schedule == "lanes":
            return 1  # no headline rests on these
        is_ravis = task.scheme == R2
        how = {"scenario": task.scenario, "optimization": "O3" if is_ravis else "Os"}
        found = dl.footprint(task.scheme, task.strategy, kernels="portable", seed=1, **how)
        return found.sign.cycles or found.sign.instructions

    drift = np.linspace(1, 1.001, 4).reshape(1, 4, 1) * np.ones((1, 4, 2))
    return Timings({label: cost(task) * drift for label, task in tasks.items()})


@pytest.fixture
def emulated(monkeypatch):
    """No clock, and only the sets that the headlines name."""
    if remedy := missing_tools():
        pytest.skip(remedy)
    monkeypatch.setattr(times, "measure", on_the_emulator)
    monkeypatch.setattr(times, "_luck", lambda *_: np.tile([-1.0, 1.0], 4))
    monkeypatch.setattr(Load, "complaint", lambda *_: "")
    for module, name, value in [
        (ravi, "_CASES", [(R2, name) for name in VARIANTS]),
        (ravi, "SCENARIOS", [1, 3]),
        *((ravi, name, (R2,)) for name in ("SCHEMES", "AES_SCHEMES")),
        (slides, "SCHEMES", [R2]),
        (slides, "MASKS", [dl.ThinnedEdge(0)]),
        (sprenkels, "ROUND3", ["Dilithium3"]),
        (sprenkels, "_BOARDS", {"Cortex-M4": ["Dilithium3"], "Cortex-M3": ["Dilithium2"]}),
        (signing, "_ML_DSA", ["ML-DSA-65"]),
        (signing, "_steps", lambda *_: {}),
    ]:
        monkeypatch.setattr(module, name, value)


@pytest.mark.slow
@pytest.mark.usefixtures("emulated")
@cases(EMULATED)
def test_a_headline_on_signing_needs_its_technique(monkeypatch, artifact, words, take_out):
    if words in ("AVX2", "TEE") and "avx2" not in dl.backends():
        pytest.skip("this CPU lacks the features of the avx2 back end")
    monkeypatch.setattr(signing, "ROUND3", ["Dilithium2" if words == "TEE" else "Dilithium3"])
    before = headlines(artifact, words).label
    take_out(monkeypatch)
    for old, new in zip(before, headlines(artifact, words).label, strict=True):
        assert old in HOLDS | {"smaller"}
        # Without unrolling, early evaluation still saves about half as much.
        assert new in GONE or (take_out is NO_UNROLLING and old in HOLDS and new == "smaller")


@pytest.mark.slow
@pytest.mark.usefixtures("emulated")
def test_the_headline_on_avx512_needs_the_width(monkeypatch):
    if "avx2" not in dl.backends():
        pytest.skip("this CPU lacks the features of the avx2 back end")
    artifact, words, take_out = WIDTH
    take_out(monkeypatch)
    assert set(headlines(artifact, words).label) <= {"differs", "smaller"}


@pytest.mark.slow
@pytest.mark.usefixtures("in_process")
@cases(OF_X86)
def test_a_headline_on_x86_kernels_needs_its_technique(monkeypatch, artifact, words, take_out):
    """No emulator has these. They are really timed, but the outcome does not depend on the times:
    without the technique, the two cells are one measurement."""
    monkeypatch.setattr(Load, "complaint", lambda *_: "")
    monkeypatch.setattr(Lab, "size", lambda lab, quick, paper: 12)
    before = headlines(artifact, words)
    if "not-run" in set(before.label):
        pytest.skip(before["note"].iloc[0])
    assert (before["measured_ratio"] != 1).all()
    take_out(monkeypatch)
    after = headlines(artifact, words)
    assert set(after["measured_ratio"]) == {1}
    assert set(after.label) <= GONE


def test_each_step_of_a_whole_program_changes_the_width_or_the_technique():
    steps = [*signing._steps(Lab(), "sign").values()]
    for before, after in pairwise(steps):
        assert (before[0] != after[0]) + (before[1] != after[1]) == 1
    assert steps[-1] == ("pspm-tee-ntt", dl.backends()[0])

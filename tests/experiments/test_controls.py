"""Each technique is switched off, and its headline must no longer hold. No test reads a clock."""

import dataclasses
from itertools import pairwise

import numpy as np
import pytest

import dilithium_lab as dl
from dilithium_lab.experiments import registry
from dilithium_lab.experiments.bos2022 import emulated as bos
from dilithium_lab.experiments.claims import published
from dilithium_lab.experiments.lab import Lab
from dilithium_lab.experiments.ravi2019 import emulated as ravi_emulated
from dilithium_lab.experiments.ravi2019 import timed as ravi
from dilithium_lab.experiments.ravi2019.variants import VARIANTS
from dilithium_lab.experiments.ravi2019_slides import timed as slides
from dilithium_lab.experiments.sprenkels2020 import speed as sprenkels
from dilithium_lab.experiments.zheng2023 import kernels, reductions, signing, timed
from dilithium_lab.microcontroller import missing_tools
from dilithium_lab.timing.contest import Timings
from dilithium_lab.timing.tasks import Kernel

EFFECT, NONE = {"reproduced", "same-trend", "direction-only"}, {"differs", "inconclusive"}
PRICES = {"keccak": 1, "ntt": 2, "inverse_ntt": 2, "products": 0.5, "table_passes": 0.5}


def price(task):
    """Made-up prices for the model's counts: all that matters is that less work costs less."""
    if isinstance(task, Kernel):
        return 0.5 if "tailored" in task.name or "pspm" in task.strategy else 1
    counts = dl.theory.loop(task.scheme, task.strategy).operations
    return sum(each * counts[name] for name, each in PRICES.items())


def counted(tasks, *_, **__):
    drift = np.linspace(1, 1.001, 4).reshape(1, 4, 1) * np.ones((1, 4, 2))
    return Timings({label: price(task) * drift for label, task in tasks.items()})


@pytest.fixture
def no_clock(monkeypatch):
    if "avx2" not in dl.backends():
        pytest.skip("this CPU lacks the features of the avx2 back end")
    for module in (ravi, slides, sprenkels, timed):
        monkeypatch.setattr(module, "measure", counted)


def verdict(artifact, words):
    headlines = dl.reproduce(artifact, progress=False).headlines
    (found,) = headlines.verdict[headlines.claim.str.contains(words)]
    return found


def without_masks(patch):
    times = slides.measure

    def unthinned(tasks, *rest, **how):
        return times({(s, n): tasks[s, "Ref" if n == "p=0" else n] for s, n in tasks}, *rest, **how)

    patch.setattr(slides, "measure", unthinned)


def without_early_evaluation(patch):
    patch.setitem(VARIANTS, "Opt-1", VARIANTS["Ref"])


@pytest.mark.slow
@pytest.mark.usefixtures("no_clock")
@pytest.mark.parametrize(
    ("artifact", "words", "switch_off"),
    [
        ("ravi2019-slides/speedup", "by early evaluation", without_early_evaluation),
        ("ravi2019-slides/speedup", "thinned", without_masks),
        (
            "sprenkels2020/table2",
            "AVX2",
            lambda p: p.setitem(sprenkels._ON_X86, "updated", "reference"),
        ),
        ("zheng2023/table6", "AVX2", lambda p: p.setitem(kernels._METHODS, "PSPM", "reference")),
        (
            "zheng2023/table7",
            "PSPM-TEE",
            lambda p: p.setitem(signing._SIGNERS, "AVX2 PSPM-TEE", ("reference", "avx2")),
        ),
        (
            "zheng2023/reductions",
            "Montgomery",
            lambda p: p.setitem(reductions._KERNELS, "tailored", "reduce-montgomery"),
        ),
    ],
    ids=["early evaluation", "masks", "tail reuse", "PSPM", "PSPM-TEE", "tailored"],
)
def test_a_timed_headline_needs_its_technique(monkeypatch, artifact, words, switch_off):
    monkeypatch.setattr(sprenkels.microcontroller, "missing_tools", lambda: "left out of this test")
    assert verdict(artifact, words) in EFFECT
    switch_off(monkeypatch)
    assert verdict(artifact, words) in NONE


def without_streaming(patch):
    def full_memory(lab, cases):
        results = lab.emulate([(scheme, "reference") for scheme, _ in cases])
        return [
            dataclasses.replace(r, strategy=s) for r, (_, s) in zip(results, cases, strict=True)
        ]

    patch.setattr(bos, "_measure", full_memory)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("artifact", "words", "switch_off"),
    [
        ("ravi2019/table4", "alone", without_early_evaluation),
        (
            "sprenkels2020/table2",
            "largest",
            lambda p: p.setitem(sprenkels._ON_BOARDS, "updated", "reference"),
        ),
        ("bos2022/table2", "signs in under 7", without_streaming),
    ],
    ids=["early evaluation", "tail reuse", "streaming"],
)
def test_an_emulated_headline_needs_its_technique(monkeypatch, artifact, words, switch_off):
    if remedy := missing_tools():
        pytest.skip(remedy)
    # Only the cases behind these headlines, since each build and run takes seconds.
    monkeypatch.setattr(Lab, "has", lambda lab, backend: backend == "ref")
    monkeypatch.setattr(sprenkels, "_BOARDS", {"Cortex-M4": ["Dilithium3"]})
    monkeypatch.setattr(bos, "SETS", ["Dilithium3"])
    monkeypatch.setattr(ravi_emulated, "_CASES", [("Dilithium3-R2", name) for name in VARIANTS])
    assert verdict(artifact, words) in EFFECT
    switch_off(monkeypatch)
    assert verdict(artifact, words) in NONE


def test_every_paper_has_headlines():
    for paper in registry.papers():
        assert any(number.headline for number in published.load(paper.name).values())


def test_each_step_of_a_whole_program_changes_the_width_or_the_technique():
    steps = [*signing._steps(Lab(), "sign").values()]
    for before, after in pairwise(steps):
        assert (before[0] != after[0]) + (before[1] != after[1]) == 1
    assert steps[-1] == ("pspm-tee-ntt", dl.backends()[0])

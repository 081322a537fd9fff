"""Parallel small polynomial multiplication, the tailored reduction, and AVX-512."""

from dilithium_lab.experiments.figures import gains
from dilithium_lab.experiments.registry import Artifact, Paper
from dilithium_lab.experiments.zheng2023 import (
    exact,
    figures,
    kernels,
    listings,
    profile,
    reductions,
    signing,
)

_SMALL = (
    "saves a few per cent of signing. That is hard to see with a clock on x86 (left), and plain on "
    "the emulated Cortex-M4 (right). Both panels have the paper's x86 figures."
)
_WHOLE = "AVX-512 saves about as much in each operation, since most of the gain is vector width."

PAPER = Paper(
    "zheng2023",
    "Optimized Vectorization Implementation of CRYSTALS-Dilithium",
    "Jieyu Zheng, Haoliang Zhu, Zhenyu Song, Zheng Wang and Yunlei Zhao, 2023. "
    "Round 3 and draft FIPS 204.",
    [
        Artifact("table1", "The chance of passing each check", exact.table1, figures.chances),
        Artifact(
            "table2",
            "Checking r0 before z, in C",
            signing.table2,
            gains,
            f"Checking r0 first {_SMALL}",
        ),
        Artifact(
            "table3",
            "PSPM with early evaluation, in C",
            signing.table3,
            gains,
            f"Early exit {_SMALL}",
        ),
        Artifact(
            "table4",
            "Where the time of the C code goes",
            profile.table4,
            gains,
            "Each function's share of the time. Keccak and the reductions lead, here as there.",
        ),
        Artifact(
            "table5",
            "PSPM in 32-bit and 64-bit words",
            kernels.table5,
            gains,
            "What 32-bit words save over 64-bit ones. To the left of the line, they cost more.",
        ),
        Artifact("table6", "Products by PSPM and by NTT", kernels.table6, figures.products),
        Artifact("table7", "PSPM-TEE on AVX2", signing.table7),
        Artifact(
            "table8",
            "Vector kernels against C",
            kernels.table8,
            gains,
            "How many times faster than C each kernel is. AVX-512 gains more than AVX2.",
        ),
        Artifact("table9", "Round 3 on C, AVX2 and AVX-512", signing.table9, gains, _WHOLE),
        Artifact("table10", "PSPM-TEE and the tailored reduction on AVX2", signing.table10),
        Artifact("table11", "ML-DSA on C, AVX2 and AVX-512", signing.table11, gains, _WHOLE),
        Artifact("table12", "The lanes of PSPM", exact.table12),
        Artifact("proposition1", "The range of the tailored reduction", listings.proposition1),
        Artifact("reductions", "Tailored, lazy and Montgomery reduction", reductions.reductions),
        Artifact("listings", "Algorithms in our copy, and as meant", listings.listings),
        Artifact("prose", "Sizes and counts in the text", exact.prose),
    ],
)

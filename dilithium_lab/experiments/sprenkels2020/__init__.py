"""Sprenkels and Westerbaan 2020: reusing the tail of the mask."""

from dilithium_lab.experiments.figures import gains
from dilithium_lab.experiments.registry import Artifact, Paper
from dilithium_lab.experiments.sprenkels2020 import counts, entropy, figures, latency, speed

PAPER = Paper(
    "sprenkels2020",
    "Don't throw your nonces out with the bathwater",
    "Amber Sprenkels and Bas Westerbaan, IACR ePrint 2020/1158",
    [
        Artifact("table1", "Operations in the rejection loop", counts.table1, figures.table1),
        Artifact(
            "table2",
            "Signing on AVX2, Cortex-M4 and Cortex-M3",
            speed.table2,
            gains,
            "The share of the baseline's cost that tail reuse saves. Dilithium3 gains most, since "
            "its r0 check fails most often.",
        ),
        Artifact("fig1", "The latency of Dilithium3 on AVX2", latency.fig1, figures.fig1),
        Artifact("entropy", "The min-entropy of the commitment", entropy.bounds),
    ],
)

"""Bos, Renes and Sprenkels 2022: Dilithium in 8 KiB."""

from dilithium_lab.experiments.bos2022 import budgets, emulated, figures, maps, moduli
from dilithium_lab.experiments.registry import Artifact, Paper

_MAP = "Each slot of the workspace holds several values in turn, as the steps go from the top down."

PAPER = Paper(
    "bos2022",
    "Dilithium for Memory Constrained Devices",
    "J. W. Bos, J. Renes and A. Sprenkels. AFRICACRYPT 2022; ePrint 2022/323.",
    [
        Artifact("table1", "Parameters and sizes", budgets.table1),
        Artifact(
            "table2",
            "RAM and speed on a Cortex-M4",
            emulated.table2,
            figures.table2,
            "Streaming brings every operation down to about 8 KiB or less (left), and makes it up "
            "to a few times as slow as the full-memory code (right).",
        ),
        Artifact("table3", "Code size", emulated.table3),
        Artifact("fig1", "Memory map of signing", maps.fig1, figures.maps, _MAP),
        Artifact("fig2", "Memory map of key generation", maps.fig2, figures.maps, _MAP),
        Artifact("fig3", "Memory map of verification", maps.fig3, figures.maps, _MAP),
        Artifact("budgets", "Byte budgets", budgets.budgets),
        Artifact(
            "tail",
            "Signatures that take over twice the mean",
            budgets.tail,
            figures.tail,
            "The paper's 14% for Dilithium3 lies one step above the share at twice the mean.",
        ),
        Artifact("moduli", "The small NTT modulo 769 and 257", moduli.moduli),
        Artifact(
            "tradeoff",
            "RAM against instructions",
            emulated.tradeoff,
            figures.tradeoff,
            "The streaming signers take about a tenth of the RAM, and pay for it in instructions.",
        ),
    ],
)

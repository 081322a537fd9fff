"""Bos, Renes and Sprenkels 2022: Dilithium in 8 KiB."""

from dilithium_lab.experiments.bos2022 import budgets, emulated, figures, maps, moduli
from dilithium_lab.experiments.registry import Artifact, Paper

PAPER = Paper(
    "bos2022",
    "Dilithium for Memory Constrained Devices",
    "J. W. Bos, J. Renes and A. Sprenkels. AFRICACRYPT 2022; ePrint 2022/323.",
    [
        Artifact("table1", "Parameters and sizes", budgets.table1),
        Artifact("table2", "RAM and speed on a Cortex-M4", emulated.table2, figures.table2),
        Artifact("table3", "Code size", emulated.table3),
        Artifact("fig1", "Memory map of signing", maps.fig1, figures.maps),
        Artifact("fig2", "Memory map of key generation", maps.fig2, figures.maps),
        Artifact("fig3", "Memory map of verification", maps.fig3, figures.maps),
        Artifact("budgets", "Byte budgets", budgets.budgets),
        Artifact("tail", "Signatures that take over twice the mean", budgets.tail, figures.tail),
        Artifact("moduli", "The small NTT modulo 769 and 257", moduli.moduli),
        Artifact("tradeoff", "RAM against instructions", emulated.tradeoff, figures.tradeoff),
    ],
)

"""Early evaluation of the rejection checks, and signing from precomputed attempts."""

from dilithium_lab.experiments.figures import gains
from dilithium_lab.experiments.ravi2019 import buffers, figures, loop, speed
from dilithium_lab.experiments.registry import Artifact, Paper

_SAVED = (
    "The per cent of the cost of signing that is saved. The gain is largest in Scenario 3, where "
    "the checks are most of the work that is left."
)

PAPER = Paper(
    "ravi2019",
    "Improving Speed of Dilithium's Signing Procedure",
    "Prasanna Ravi, Sourav Sen Gupta, Anupam Chattopadhyay and Shivam Bhasin, 2019. Round 2.",
    [
        Artifact(
            "table1", "Ref, Opt-1, Opt-2: the same bytes for less work", loop.table1, figures.work
        ),
        Artifact("table2", "Early evaluation (Opt-1) on x86", speed.table2, gains, _SAVED),
        Artifact(
            "table3", "With inlining and unrolling (Opt-2) on x86", speed.table3, gains, _SAVED
        ),
        Artifact("table4", "Opt-1 and Opt-2 on Cortex-M4", speed.table4, gains, _SAVED),
        Artifact("table5", "Code size on Cortex-M4", speed.table5),
        Artifact("table6", "Buffers for precomputed attempts", buffers.table6, figures.buffers),
        Artifact("fig3", "Signatures finished within N attempts", loop.fig3, figures.repetitions),
        Artifact(
            "rejections", "The share of each cause of rejection", loop.rejections, figures.causes
        ),
        Artifact("prose", "The ranges quoted in the text", buffers.prose),
    ],
)

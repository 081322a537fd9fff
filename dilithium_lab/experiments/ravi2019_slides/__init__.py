"""Early evaluation again, and masks with a thinned edge, which the paper leaves out."""

from dilithium_lab.experiments.ravi2019_slides import checks, figures, masks, timed
from dilithium_lab.experiments.registry import Artifact, Paper

PAPER = Paper(
    "ravi2019-slides",
    "Improving Speed of Dilithium's Signing Procedure (slides)",
    "Prasanna Ravi, 17 April 2019. Round 2.",
    [
        Artifact(
            "first-failure", "Work up to the first failure", checks.first_failure, figures.work
        ),
        Artifact(
            "densities", "The two thinned mask distributions", masks.densities, figures.densities
        ),
        Artifact("iterations", "Attempts against p and σ", masks.iterations, figures.iterations),
        Artifact("time", "Signing time against p and σ", timed.sweep, figures.time),
        Artifact("speedup", "The claims of 8% and of up to 38%", timed.speedup, figures.speedup),
        Artifact(
            "leakage", "The open question: do thinned masks leak?", masks.leakage, figures.leakage
        ),
    ],
)

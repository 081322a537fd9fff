"""Early evaluation again, and masks with a thinned edge, which the paper leaves out."""

from dilithium_lab.experiments.ravi2019_slides import checks, figures, masks, timed
from dilithium_lab.experiments.registry import Artifact, Paper

PAPER = Paper(
    "ravi2019-slides",
    "Improving Speed of Dilithium's Signing Procedure (slides)",
    "Prasanna Ravi, 17 April 2019. Round 2.",
    [
        Artifact(
            "first-failure",
            "Work against the position of the first failure",
            checks.first_failure,
            figures.work,
            "Early evaluation does no work beyond the polynomial that fails.",
        ),
        Artifact(
            "densities",
            "The two thinned mask distributions",
            masks.densities,
            figures.densities,
            "The masks that the signer draws follow the intended weights beyond γ1 − β.",
        ),
        Artifact(
            "iterations",
            "Attempts against p and σ",
            masks.iterations,
            figures.iterations,
            "The thinner the edge (to the left), the fewer attempts a signature takes.",
        ),
        Artifact(
            "time",
            "Signing time against p and σ",
            timed.sweep,
            figures.time,
            "The time follows the attempts. At p = 1 none is saved, and the sampler costs time.",
        ),
        Artifact(
            "speedup",
            "The claims of 8% and of up to 38%",
            timed.speedup,
            figures.speedup,
            "Only the most skewed mask comes near the slides' 38%, which is the upper line.",
        ),
        Artifact(
            "leakage",
            "The open question: do thinned masks leak?",
            masks.leakage,
            figures.leakage,
            "Every setting leaks, and within each family, the one that saves more leaks sooner.",
        ),
    ],
)

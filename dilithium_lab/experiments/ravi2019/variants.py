"""The paper's parameter sets, implementations and scenarios, in this package's terms."""

from dilithium_lab.core.choices.strategies import Strategy

SCHEMES = tuple(f"Dilithium{level}-R2" for level in (1, 2, 3, 4))
RECOMMENDED = "Dilithium3-R2"

VARIANTS = {
    "Ref": Strategy(build="plain"),
    "Opt-1": Strategy(build="plain", early_exit="coefficient"),
    "Opt-2": Strategy(build="unrolled", early_exit="coefficient"),
}
# Opt-2 in steps: what each variant adds to the one before.
ADDS = {"Ref": "", "Opt-1": "early evaluation", "Opt-2": "inlining and unrolling"}
# 1: from the packed key. 2: the key is expanded beforehand. 3: so are y, w0 and w1.
SCENARIOS = (1, 2, 3)
SUCCESS_RATES = (90, 95, 99)  # per cent of signatures that the precomputed attempts suffice for


def cell(scenario: int, variant: str) -> str:
    """The quantity that names a cost in Tables 2 to 4."""
    return f"Scenario {scenario} {variant}"

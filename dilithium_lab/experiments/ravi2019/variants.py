"""The paper's parameter sets and implementations, in this package's terms."""

from dilithium_lab.core.choices.strategies import Strategy

SCHEMES = tuple(f"Dilithium{level}-R2" for level in (1, 2, 3, 4))
RECOMMENDED = "Dilithium3-R2"

VARIANTS = {
    "Ref": Strategy(build="plain"),
    "Opt-1": Strategy(build="plain", early_exit="coefficient"),
    "Opt-2": Strategy(build="unrolled", early_exit="coefficient"),
}
SUCCESS_RATES = (90, 95, 99)  # per cent of signatures that the precomputed attempts suffice for

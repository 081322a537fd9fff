"""The paper's parameter sets and algorithms."""

SCHEMES = ("Dilithium2", "Dilithium3", "Dilithium5")
ALGORITHMS = {"Alg. 1": "reference", "Alg. 2": "tail-reuse", "Alg. 3": "prefix-reuse"}
VERSIONS = {"baseline": "reference", "updated": "tail-reuse"}
# The AVX2 code that the paper changes leaves a check after the first polynomial that fails.
ON_AVX2 = {version: f"{preset},early_exit=polynomial" for version, preset in VERSIONS.items()}
X86_REASON = (
    "Reuse saves mask sampling and forward transforms, and their share of a signature depends "
    "on the CPU and on the kernels."
)

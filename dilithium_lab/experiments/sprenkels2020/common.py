"""The paper's parameter sets and algorithms."""

SCHEMES = ("Dilithium2", "Dilithium3", "Dilithium5")
ALGORITHMS = {"Alg. 1": "reference", "Alg. 2": "tail-reuse", "Alg. 3": "prefix-reuse"}
VERSIONS = {"baseline": "reference", "updated": "tail-reuse"}

"""The paper's parameter sets and back ends."""

ROUND3 = ("Dilithium2", "Dilithium3", "Dilithium5")
BACKENDS = {"C": "ref", "AVX2": "avx2", "AVX-512": "avx512"}  # by the paper's column

"""Testing another implementation of ML-DSA: `dl.check`, and the command of that name."""

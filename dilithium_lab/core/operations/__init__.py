"""Key generation, signing and verification: schemes, keys, signers and pools."""

"""The suite behind `dilithium-lab bench`."""

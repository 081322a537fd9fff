"""The `dilithium-lab` command: argument parsing and printing only."""

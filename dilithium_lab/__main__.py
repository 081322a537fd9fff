"""`python -m dilithium_lab` is the `dilithium-lab` command."""

from dilithium_lab.cli.main import main

if __name__ == "__main__":
    main()

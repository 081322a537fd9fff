"""Which code this is."""

__version__ = "0.2.0"


def commit() -> str:
    """That of the checkout, or the one that the build recorded. Empty if it is not known."""
    import subprocess
    from pathlib import Path

    package = Path(__file__).parent
    describe = ["git", "describe", "--always", "--dirty", "--abbrev=12", "--exclude=*"]
    try:
        if (package / "COMMIT").exists() or not (package.parent / ".git").exists():
            return (package / "COMMIT").read_text(encoding="ascii").strip()
        return subprocess.run(describe, cwd=package, capture_output=True, text=True).stdout.strip()
    except OSError:
        return ""

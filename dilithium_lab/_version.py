"""Which code this is."""

import functools

__version__ = "0.2.0"


@functools.cache
def code_digest() -> str:
    """Of the Python and C sources, so it is the same for every build of them on any machine."""
    import hashlib
    import sys
    from pathlib import Path

    installed = Path(str(sys.modules["dilithium_lab.core._calls"].__file__)).parent.parent
    python = sorted(Path(__file__).parent.rglob("*.py"))
    c = sorted(path for path in installed.glob("csrc/**/[!.]*") if path.is_file())
    each = (hashlib.sha256(path.read_bytes()).digest() for path in python + c)
    return hashlib.sha256(b"".join(each)).hexdigest()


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

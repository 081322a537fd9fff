"""Writing a file so that a crash or a full disk leaves it whole, or as it was."""

import os
from pathlib import Path


def create(path: Path, content: bytes, *, private: bool = False) -> None:
    """Write a file that must be new. A private one has mode 0600 from its first byte."""
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if private else 0o666)
    try:
        with os.fdopen(descriptor, "wb") as stream:
            stream.write(content)
            stream.flush()
            os.fsync(descriptor)  # Or a crash could leave an empty file in its place.
    except BaseException:
        path.unlink()
        raise


def write_atomically(path: Path, content: bytes, *, private: bool = False) -> None:
    """Write a file, or the one that a link leads to. Any old one stays until the new is whole."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{os.urandom(8).hex()}.draft")
    try:
        create(draft, content, private=private)
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        draft.unlink(missing_ok=True)

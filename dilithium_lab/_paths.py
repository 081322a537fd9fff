"""Paths as people type them."""

import os
from pathlib import Path


def user_path(path: str | os.PathLike[str]) -> Path:
    """The path with ~ expanded. As in a shell, ~name stays as it is if there is no such user."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path.expanduser raises RuntimeError)


def missing_part(path: str | os.PathLike[str]) -> str:
    """The end of the path, from the first name in it that does not exist."""
    whole = user_path(path)
    return str(whole.relative_to(next(filter(os.path.lexists, [whole, *whole.parents]), Path())))

"""Who may write in a folder: one run at a time, and never over what is not its own."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path


def files_in(folder: Path) -> Iterator[str]:
    """The paths below `folder` of all but hidden files, those nearest the top first."""
    for place, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        links = [name for name in folders if Path(place, name).is_symlink()]
        for name in sorted(files + links):
            if not name.startswith("."):
                yield Path(place, name).relative_to(folder).as_posix()


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Create a folder and hold it against other runs. The hold ends with the process."""
    from filelock import FileLock, Timeout  # slow to load

    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(folder / ".lock").acquire(blocking=False)
    except Timeout:
        raise ValueError(f"{folder} is in use by another run") from None
    with lock:
        yield


@contextmanager
def claimed(folder: Path, owner: str, owned: Callable[[], Callable[[str], bool]]) -> Iterator[None]:
    """Hold a folder for the block. One that is refused, with a ValueError, is left as it was.

    `owned` reads what an earlier run left there, and gives a test of each of `files_in`: whether
    `owner` may have it in its folder. It may also refuse the folder itself.
    """

    def refuse_foreign() -> None:
        if folder.exists() and not folder.is_dir():
            raise ValueError(f"{folder} is a file, and {owner} needs a folder")
        is_owned = owned()
        for name in files_in(folder):
            if not is_owned(name):
                raise ValueError(
                    f"{folder} holds {name}, which is not from {owner}; use another folder"
                )

    if not (folder / ".lock").exists():  # or a run may be halfway through its writing
        refuse_foreign()
    with locked(folder):
        refuse_foreign()
        yield

"""Writing files so that a crash or a full disk leaves them whole, or as they were."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple


class Output(NamedTuple):
    """A file to write. A private one has mode 0600 from its first byte."""

    path: str | os.PathLike[str]
    content: bytes
    private: bool = False


@contextmanager
def naming(path: str | os.PathLike[str]) -> Iterator[None]:
    """An OSError in the block names `path`. That of a failed write would name nothing."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from None


def _create(path: Path, output: Output, undo: ExitStack) -> None:
    with naming(output.path):
        mode = 0o600 if output.private else 0o666
        descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
        undo.callback(path.unlink, missing_ok=True)
        with os.fdopen(descriptor, "wb") as stream:
            stream.write(output.content)
            stream.flush()
            os.fsync(descriptor)  # Or a crash could leave an empty file in its place.


def _beside(target: Path, suffix: str) -> Path:
    return target.with_name(f".{os.urandom(8).hex()}.{suffix}")


@contextmanager
def writing(outputs: Iterable[Output], *, overwrite: bool = True) -> Iterator[None]:
    """Write all the files, or those that links lead to; or none, if one fails or the block does.

    Old files stay until every new one is whole. Then all the old make way before any new one
    arrives, so even a crash cannot mix the two: it leaves the rest as .*.old and .*.draft.
    """
    with ExitStack() as undo:
        drafts = {}
        for output in outputs:
            target = Path(os.path.realpath(output.path) if overwrite else output.path)
            if overwrite:
                drafts[target] = _beside(target, "draft"), output.path
            _create(drafts[target][0] if overwrite else target, output, undo)
        yield
        several = len(drafts) > 1  # One alone is replaced in a single step.
        old = {target: _beside(target, "old") for target in drafts if several and target.is_file()}
        for target, aside in old.items():
            undo.callback(_move_back, aside, target)
            with naming(drafts[target][1]):
                target.replace(aside)
        for target, (draft, name) in drafts.items():
            if several:
                undo.callback(_withdraw, target, draft)
            with naming(name):
                draft.replace(target)
        undo.pop_all()
    for aside in old.values():
        aside.unlink()


# These two are arranged before the step that they undo, which Ctrl-C may or may not have let run.
def _move_back(aside: Path, target: Path) -> None:
    with suppress(FileNotFoundError):
        aside.replace(target)


def _withdraw(target: Path, draft: Path) -> None:
    if not draft.exists():
        target.unlink()


def write_atomically(path: Path, content: bytes) -> None:
    """Write one file. Any old one stays until the new is whole."""
    with writing([Output(path, content)]):
        pass


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """An empty folder, whose files all take their places in `folder` if the block ends well."""
    with tempfile.TemporaryDirectory() as name:
        yield Path(name)
        made = (path for path in sorted(Path(name).rglob("*")) if path.is_file())
        places = {folder / path.relative_to(name): path for path in made}
        for place in places:
            place.parent.mkdir(parents=True, exist_ok=True)
        with writing(Output(place, path.read_bytes()) for place, path in places.items()):
            pass

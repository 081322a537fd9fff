"""Progress bars: in a terminal or a notebook, and nowhere else."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from dilithium_lab._text import printable

Advance = Callable[[int], object]
_DELAY = 0.5  # seconds: quick work leaves no output at all


@contextmanager
def progress(total: int | None, label: str, *, show: bool = True) -> Iterator[Advance]:
    """A bar on stderr that disappears at the end. Yields a function that adds finished work.

    `total` is None if it is unknown. Bars may be nested.

    >>> with progress(10, "Signing") as advance:
    ...     advance(10)
    """
    in_terminal = sys.stderr is not None and sys.stderr.isatty()
    if not (show and (in_terminal or "ipykernel" in sys.modules)):
        yield lambda done: None
        return
    from tqdm import tqdm

    # A notebook cannot move its cursor up, so there nested bars share a line.
    name, position = printable(label), None if in_terminal else 0
    with tqdm(total=total, desc=name, unit="", leave=False, delay=_DELAY, position=position) as bar:
        yield bar.update

"""Progress bars: on stderr in a terminal, in place in a notebook, and nowhere else."""

import importlib
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

Advance = Callable[[int], None]

_NOTEBOOK_INTERVAL = 0.5  # seconds before the first update and between later ones
_open_displays: list[Any] = []  # a terminal has one live display, which nested bars share


@contextmanager
def progress(total: int | None, label: str, *, show: bool = True) -> Iterator[Advance]:
    """A bar that disappears at the end. Yields a function that adds finished units of work.

    `total` is None if it is unknown. Bars may be nested.

    >>> with progress(10, "Signing") as advance:
    ...     advance(10)
    """
    if show and _has_kernel():
        with _in_notebook(total, label) as advance:
            yield advance
    # While a bar is open, an older rich puts a stderr in place that denies being a terminal.
    elif show and (_open_displays or (sys.stderr is not None and sys.stderr.isatty())):
        with _in_terminal(total, label) as advance:
            yield advance
    else:
        yield lambda done: None


def _has_kernel() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


@contextmanager
def _in_terminal(total: int | None, label: str) -> Iterator[Advance]:
    from rich import progress as bars
    from rich.console import Console

    with ExitStack() as stack:
        if not _open_displays:
            display = bars.Progress(
                bars.TextColumn("{task.description}", markup=False),
                bars.BarColumn(),
                bars.TaskProgressColumn(),
                bars.TextColumn("{task.completed:,.0f}"),
                bars.TimeRemainingColumn(),
                console=Console(stderr=True),
                refresh_per_second=4,
                transient=True,
                redirect_stdout=False,
            )
            _open_displays.append(stack.enter_context(display))
            stack.callback(_open_displays.remove, display)
        display = _open_displays[0]
        task = display.add_task(label, total=total)
        stack.callback(display.remove_task, task)
        yield lambda done: display.advance(task, done)


@contextmanager
def _in_notebook(total: int | None, label: str) -> Iterator[Advance]:
    """One line of plain text, which needs no widgets. Quick work leaves no output at all."""
    line = importlib.import_module("IPython.display").DisplayHandle()
    count, shown, updated = 0, False, time.monotonic()

    def advance(done: int) -> None:
        nonlocal count, shown, updated
        count += done
        if time.monotonic() - updated >= _NOTEBOOK_INTERVAL:
            share = f" of {total:,} ({count / total:.0%})" if total else ""
            draw = line.update if shown else line.display
            draw({"text/plain": f"{label}: {count:,}{share}"}, raw=True)
            shown, updated = True, time.monotonic()

    try:
        yield advance
    finally:
        if shown:
            line.update({"text/plain": ""}, raw=True)

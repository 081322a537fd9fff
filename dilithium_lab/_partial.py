"""Ending early: on Ctrl-C, work stops cleanly and hands over what it has."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def keeping(partial: Callable[[Any], Any]) -> Iterator[None]:
    """On Ctrl-C or a variant's error, set its `partial` from that of the inner work, or from None.

    >>> try:
    ...     with keeping(lambda inner: [inner, "outer"]), keeping(lambda _: "inner"):
    ...         raise KeyboardInterrupt
    ... except KeyboardInterrupt as stop:
    ...     stop.partial
    ['inner', 'outer']
    """
    try:
        yield
    except BaseException as stop:
        if isinstance(stop, KeyboardInterrupt) or hasattr(stop, "partial"):
            vars(stop)["partial"] = partial(getattr(stop, "partial", None))
        raise


@contextmanager
def interrupts(*, put_off: bool) -> Iterator[list[BaseException]]:
    """Lists each Ctrl-C in the block, and ends with the first, whatever became of it meanwhile.

    Put it off around a thread pool or a future: raised inside one, it can leave a lock held.
    """
    stops: list[BaseException] = []
    handler: Any = signal.getsignal(signal.SIGINT)

    def note(*arguments: object) -> None:
        try:
            handler(*arguments)
        except BaseException as stop:
            stops.append(stop)
            if not put_off:
                raise

    if can_note := callable(handler) and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, note)
    try:
        yield stops
    finally:
        if can_note:
            signal.signal(signal.SIGINT, handler)
        if stops:
            raise stops[0] from None

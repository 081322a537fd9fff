"""Work that ends early hands over what it has, as the `partial` of its exception."""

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

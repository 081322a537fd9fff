"""Cutting a batch into parts for the C core, and running them on threads."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar, cast

from dilithium_lab._checks import as_bytes, whole_number
from dilithium_lab.core.binding.native import ffi

T = TypeVar("T")

# Lanes run empty at the end of a part, and Ctrl-C waits for one.
_LARGEST_PART = 512
_SMALLEST_PART = 32
_MOST_THREADS = 1024
KEYS_PER_CALL = 64  # of a tally in C, which holds all of them expanded at once


def thread_count(given: int | None = None, what: str = "threads") -> int:
    """As given, or else the number of cores that this process may use."""
    if given is not None:
        return whole_number(given, what, 1, _MOST_THREADS)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def byte_strings(items: Iterable[bytes], what: str) -> list[bytes]:
    """A list of the items as bytes."""
    if isinstance(items, str | bytes | bytearray | memoryview) or not isinstance(items, Iterable):
        raise TypeError(f"{what} must be a sequence of bytes, not {type(items).__name__}")
    if getattr(getattr(items, "dtype", None), "kind", None) == "S":
        raise TypeError(
            f"{what} is an array of strings, from which numpy drops trailing zero bytes; "
            "pass a list of bytes, or rows of uint8"
        )
    items = list(items)
    if set(map(type, items)) <= {bytes}:
        return items
    return [as_bytes(item, f"{what}[{index}]") for index, item in enumerate(items)]


def end_to_end(items: list[bytes]) -> tuple[bytes, Any, int]:
    """The items joined, their lengths and their number, as the C core takes them."""
    return b"".join(items), ffi.new("size_t[]", list(map(len, items))), len(items)


def _parts(count: int, threads: int) -> Iterator[slice]:
    """They shrink towards the end, so that all threads end together."""
    start, shares = 0, 2 * threads - 1
    while start < count:
        size = min(max((count - start) // shares, _SMALLEST_PART), _LARGEST_PART)
        yield slice(start, start + size)
        start += size


def in_parts(work: Callable[[slice], T], count: int, threads: int | None) -> list[T]:
    """The results of `work` on consecutive slices of range(count), in order."""
    threads = thread_count(threads)
    return on_threads(work, list(_parts(count, threads)), threads)


def on_threads(work: Callable[[Any], T], items: Sequence[Any], threads: int = 0) -> list[T]:
    """Like `map`, on all cores by default. Ctrl-C waits only for the items that have begun."""
    if threads == 1 or len(items) <= 1:
        return [work(item) for item in items]
    from concurrent.futures import ThreadPoolExecutor

    from dilithium_lab._partial import interrupts

    with interrupts(put_off=True) as stops, ThreadPoolExecutor(threads or thread_count()) as pool:
        return cast(list[T], list(pool.map(lambda item: None if stops else work(item), items)))

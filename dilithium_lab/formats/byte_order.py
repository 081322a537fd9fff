"""Byte strings that were read from registers or memory in the other byte order."""

from typing import NamedTuple

_WORD_BYTES = (4, 8, 2, 16, 32)  # the most common first


class Order(NamedTuple):
    """The bytes of each word are reversed. A `width` of None makes the whole string one word.

    `tail` is whether that also happens to a last word that is not full.
    """

    width: int | None
    tail: bool = True

    def undo(self, data: bytes, size: int | None = None) -> bytes:
        """The bytes in their right order. Zeros that fill a last word beyond `size` are dropped."""
        width = self.width or len(data) + 1
        restored, full = bytearray(data), len(data) - len(data) % width
        for offset in range(width if full else 0):
            restored[offset:full:width] = data[width - 1 - offset : full : width]
        if self.tail:
            restored[full:] = data[full:][::-1]
        is_padded = (
            size is not None
            and 0 < len(data) - size < (self.width or 8)
            and not any(restored[size:])
        )
        return bytes(restored[:size] if is_padded else restored)

    def __str__(self) -> str:
        within = f" within {8 * self.width}-bit words" if self.width else ""
        return f"bytes in reversed order{within}"


ORDERS = (Order(None), *(Order(width, tail) for width in _WORD_BYTES for tail in (True, False)))


def recognise(right: bytes, given: bytes) -> Order | None:
    """The order in which `given` holds the bytes of `right`, if it is another.

    >>> print(recognise(b"abcdefg", b"dcba\\0gfe"))
    bytes in reversed order within 32-bit words
    """
    if given == right:
        return None
    return next((order for order in ORDERS if order.undo(given, len(right)) == right), None)

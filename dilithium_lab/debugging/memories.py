"""Memories that hold several coefficients in each word."""

from collections.abc import Iterator

import numpy as np

from dilithium_lab.core.binding.limits import N, Q
from dilithium_lab.debugging.conventions import readings
from dilithium_lab.debugging.dump_values import Numbers

_WIDTHS = (24, 32, *range(1, 32), 64)  # of a coefficient, the likeliest first


def _layouts(words: list[int], ours: Numbers) -> Iterator[tuple[Numbers, str | None]]:
    """Each way to cut the words that loses no bit. Narrow fields would fit a few coefficients by
    chance, so they must fill whole polynomials."""
    used, needed = max(words).bit_length(), int(np.abs(ours).max()).bit_length()
    raw = np.frombuffer(
        b"".join(word.to_bytes(used // 8 + 1, "little") for word in words), np.uint8
    )
    bits = np.unpackbits(raw.reshape(len(words), -1), axis=1, bitorder="little")[:, :used]
    for width in (width for width in _WIDTHS if width >= needed):
        for count in {-(-used // width), ours.size // len(words), N // len(words)}:
            total = count * len(words)
            is_full = used > (count - 1) * width
            is_plausible = (
                (is_full or len(words) >= 8) if total % N == 0 else is_full and width >= 23
            )
            if count > 1 and count * width >= used and total <= ours.size and is_plausible:
                fields = np.pad(bits, ((0, 0), (0, count * width - used))).reshape(-1, count, width)
                numbers = fields @ (1 << np.arange(width))
                for end, ordered in (("lowest", numbers), ("highest", numbers[:, ::-1])):
                    yield ordered.ravel(), f"{count} to a word, the first in its {end} {width} bits"


def unpacked(words: list[int], ours: Numbers) -> tuple[Numbers | list[int], str | None]:
    """The coefficients under the layout that agrees best with ours, and that layout, if any."""

    def agreement(layout: tuple[Numbers, str | None]) -> float:
        expected = ours.ravel()[: len(layout[0])]
        share = max(np.mean((reading - expected) % Q == 0) for reading in readings(layout[0]))
        return float(share) if share > 0.5 else 0  # below that it is taken for chance

    if not 0 < 2 * len(words) <= ours.size or min(words) < 0 or max(words) >> 2**14:
        return words, None
    plain = [(np.array(words), None)] if max(words) < 2**63 else []
    is_narrow = max(words) < 2**32
    if is_narrow and (len(words) < 4 or agreement(plain[0]) == 1):
        return words, None
    layouts = [*plain * is_narrow, *_layouts(words, ours), *plain]  # the first wins a tie
    return max(layouts, key=agreement, default=(words, None))

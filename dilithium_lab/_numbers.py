"""Numbers as people type them."""

import re
from decimal import Decimal, InvalidOperation

_POWER = re.compile(r"(\d{1,3})\s*(?:\^|\*\*)\s*(\d{1,3})")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+")


def split_settings(*texts: str) -> list[str]:
    """The parts of lists with commas. A comma before a digit is part of a number.

    >>> split_settings("gamma1=1,048,576,k=5", "p=0,5")
    ['gamma1=1,048,576', 'k=5', 'p=0,5']
    """
    return [part for text in texts for part in re.split(r",(?!\d)", text)]


def parse_whole(typed: str | int) -> int:
    """A whole number from 0 to 2^64 - 1.

    >>> [parse_whole(text) for text in ("1e6", "2.5e3", "10**6", "2^10", "1_000", "1,000", "0x10")]
    [1000000, 2500, 1000000, 1024, 1000, 1000, 16]
    """
    text = str(typed).strip()
    try:
        if power := _POWER.fullmatch(text):
            number = Decimal(int(power[1]) ** int(power[2]))
        elif text.lower().startswith("0x"):
            number = Decimal(int(text, 16))
        else:
            number = Decimal(text.replace(",", "") if _THOUSANDS.fullmatch(text) else text)
        if 0 <= number < 2**64 and number == int(number):
            return int(number)
    except (InvalidOperation, ValueError):
        pass
    raise ValueError(
        f"expected a whole number from 0 to 2^64 - 1, such as 1000 or 1e6; got {text[:40]!r}"
    )

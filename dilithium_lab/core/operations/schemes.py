"""Schemes by name."""

from dilithium_lab.core.operations.keys import Scheme
from dilithium_lab.core.sets.parameters import PUBLISHED

__all__ = ["Scheme", "scheme", "schemes"]


def schemes() -> list[str]:
    """The names of the 23 published schemes."""
    return list(PUBLISHED)


def scheme(name: str | Scheme) -> Scheme:
    """The scheme of that name, matched without regard to case, `-`, `_` and spaces.

    >>> scheme("ml_dsa_65")
    dl.scheme('ML-DSA-65')
    >>> scheme("Dilithium2(gamma1=2^18)").gamma1
    262144
    """
    return Scheme._named(name)

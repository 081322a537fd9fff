"""The whole suite for one scheme."""

import functools
import random
from dataclasses import dataclass, field

from dilithium_lab._checks import whole_number
from dilithium_lab.conformance import key_cases, signing_cases, verifying_cases
from dilithium_lab.conformance.cases import Kind
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.formats.acvp import check_covered

SIZE = 20
LARGEST_SIZE = 1000
_MAKERS = {"keygen": key_cases.kinds, "sign": signing_cases.kinds, "verify": verifying_cases.kinds}


@dataclass(frozen=True)
class Suite:
    """The kinds of each chosen operation. `size` and `seed` decide the random cases."""

    scheme: Scheme
    size: int
    seed: int
    kinds: dict[str, list[Kind]] = field(repr=False)

    @classmethod
    def of(cls, scheme: Scheme, operations: list[str], size: int = SIZE, seed: int = 0) -> "Suite":
        """An operation's cases do not depend on which others are chosen."""
        check_covered(scheme, "check")
        size, seed = whole_number(size, "size", 0, LARGEST_SIZE), whole_number(seed, "seed", 0)
        chosen = [name for name in _MAKERS if name in operations]
        return cls(scheme, size, seed, {name: _kinds(scheme, name, size, seed) for name in chosen})


@functools.lru_cache(maxsize=9)
def _kinds(scheme: Scheme, operation: str, size: int, seed: int) -> list[Kind]:
    made = _MAKERS[operation](scheme, size, random.Random(f"{operation} {seed}"))
    return [kind for kind in made if kind.cases]  # a kind without cases cannot pass

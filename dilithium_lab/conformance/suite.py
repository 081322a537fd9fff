"""The whole suite for one library."""

import functools
import random
from collections.abc import Iterable

from dilithium_lab._checks import whole_number
from dilithium_lab.conformance import key_cases, signing_cases, verifying_cases
from dilithium_lab.conformance.cases import CATALOGUE, Kind
from dilithium_lab.conformance.library import Library

SIZE = 20
LARGEST_SIZE = 1000
_MAKERS = {"keygen": key_cases.kinds, "sign": signing_cases.kinds, "verify": verifying_cases.kinds}


class Suite:
    """The kinds of each chosen operation. `size` and `seed` decide the random cases.

    `left_out` has the operation and the name of each kind of which the library can take no case.
    """

    def __init__(self, library: Library, operations: Iterable[str], size: int, seed: int) -> None:
        """An operation's cases do not depend on which others are chosen."""
        size, seed = whole_number(size, "size", 0, LARGEST_SIZE), whole_number(seed, "seed", 0)
        self.library, self.size, self.seed = library, size, seed
        made = {name: _kinds(library, name, size, seed) for name in _MAKERS if name in operations}
        self.kinds = {name: [kind for kind in made[name] if kind.cases] for name in made}
        self.left_out = tuple((name, k.name) for name in made for k in made[name] if not k.cases)


@functools.lru_cache(maxsize=9)
def _kinds(library: Library, operation: str, size: int, seed: int) -> list[Kind]:
    entries, kinds = CATALOGUE["any"] | CATALOGUE["loop"] | CATALOGUE[operation], []
    chance = random.Random(f"{operation} {seed}")
    for name, cases, *needs in _MAKERS[operation](library, size, chance):
        fields = {k: v for k, v in ({"needs": needs} | entries[name]).items() if k != "keys"}
        if size or name != "random inputs":
            kinds.append(Kind(name, cases=list(filter(library.takes, cases)), **fields))
    return kinds

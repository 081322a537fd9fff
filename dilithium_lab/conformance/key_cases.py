"""The cases for key generation."""

import random
from collections.abc import Iterator

from dilithium_lab.conformance.cases import Case, Named, rare_keys
from dilithium_lab.conformance.library import Library
from dilithium_lab.core.operations.keys import PrivateKey


def kinds(library: Library, size: int, chance: random.Random) -> Iterator[Named]:
    """From the most basic kind to the rarest."""

    def case(about: str, key: PrivateKey) -> Case:
        seed, public = key.private_bytes_raw(), key.public_key().public_bytes_raw()
        answer = public if "expanded-key" in library.lacks else (public, key.expanded_bytes())
        return Case(about, {"seed": seed}, answer, seed)

    for name, keys in [*rare_keys(library.scheme, "keygen"), *rare_keys(library.scheme, "any")]:
        yield name, [case(about, key) for about, key in keys.items()]
    seeds = [bytes(32), b"\xff" * 32, *(chance.randbytes(32) for _ in range(size))]
    yield "random seeds", [case("an arbitrary seed", library.scheme.keygen(s)) for s in seeds]

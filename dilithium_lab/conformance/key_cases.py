"""The cases for key generation."""

import random
from collections.abc import Iterator

from dilithium_lab.conformance.cases import Case, Kind, rare_inputs
from dilithium_lab.core.operations.keys import PrivateKey
from dilithium_lab.core.operations.schemes import Scheme

# Each is a kind's name, its fault, and what happens in each of its rare inputs.
Table = list[tuple[str, str, dict[str, str]]]

# Signing and verifying expand A too, often with code of their own.
MATRIX: Table = [
    (
        "ExpandA: a candidate of q",
        "ExpandA accepts a candidate equal to q: the test must be < q",
        {"a_is_q": "the stream of A holds q"},
    ),
    (
        "ExpandA: a candidate of q - 1",
        "ExpandA refuses a candidate equal to q - 1, which is valid",
        {"a_is_q_minus_1": "the stream of A holds q - 1"},
    ),
    (
        "ExpandA: a long stream",
        "ExpandA runs out of its stream when several candidates are refused",
        {"a_long_stream": "a polynomial of A refuses five candidates or more"},
    ),
]
_OTHERS: Table = [
    (
        "ExpandS: an extra block",
        "ExpandS mishandles the refill when its usual blocks of SHAKE256 run out",
        {
            "s_ends_on_block": "a polynomial of s1 or s2 ends on the last half-byte of a block",
            "s_extra_block": "a polynomial of s1 or s2 needs more of its stream than usual",
        },
    ),
    (
        "t wraps around q",
        "t = A s1 + s2 is not reduced modulo q before Power2Round",
        {"t_above_q": "adding s2 takes t to q or more", "t_below_0": "adding s2 takes t below 0"},
    ),
]


def _case(about: str, key: PrivateKey) -> Case:
    seed, pair = (
        key.private_bytes_raw(),
        (key.public_key().public_bytes_raw(), key.expanded_bytes()),
    )
    return Case(about, {"seed": seed}, pair, seed)


def kinds(scheme: Scheme, size: int, chance: random.Random) -> Iterator[Kind]:
    """From the most basic kind to the rarest."""
    rare = rare_inputs(scheme)
    yield Kind(
        "an ordinary key",
        "key generation is wrong throughout: its seeds, samplers, NTT or encodings",
        [_case("nothing rare happens", rare["plain_key"][0])],
    )
    tie = "Power2Round: a tie"  # which about one key in seven has
    yield Kind(
        tie,
        "Power2Round rounds a tie up: t0 lies in (-2^12, 2^12]",
        [_case("a coefficient of t0 is 2^12", rare["t0_tie"][0])],
    )
    for name, fault, events in MATRIX + _OTHERS:
        cases = [_case(about, rare[event][0]) for event, about in events.items()]
        yield Kind(name, fault, cases, needs=(tie,))
    seeds = [bytes(32), b"\xff" * 32, *(chance.randbytes(32) for _ in range(size))]
    yield Kind(
        "random seeds",
        "key generation is wrong for some seeds: an overflow, or state kept between calls",
        [_case("an arbitrary seed", scheme.keygen(seed)) for seed in seeds],
        mixed=True,
    )

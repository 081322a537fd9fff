"""Finds the rare inputs of `dl.check`, and writes them to data/check_inputs.csv.

    python tools/find_check_inputs.py [--messages]

The table has three sorts of row: a key's seed in which an event happens; a seed and the messages
from which conformance/sightings.py picks its cases; and a rho with a z whose sums are large. Only
missing rows are searched for. --messages goes on through another million, in a few minutes.
"""

import csv
import hashlib
import itertools
import sys
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import dilithium_lab as dl
from dilithium_lab.conformance import sightings
from dilithium_lab.conformance.library import Library
from dilithium_lab.core.binding.limits import N, Q
from dilithium_lab.core.primitives import kernels
from dilithium_lab.core.primitives.encodings import private_parts
from dilithium_lab.core.probes import search

TABLE = Path(__file__).resolve().parents[1] / "data" / "check_inputs.csv"
SCHEMES = ("ML-DSA-44", "ML-DSA-65", "ML-DSA-87")
SHAKE256_BLOCK = 136
Row = tuple[bytes, list[int]]  # a seed, and numbers
# ML-DSA-44's rarest events, from `dilithium-lab find` with the largest t0 among 100,000 keys: a
# rejection for c t0, and a mask counter past 255.
PRONE_TO_REJECT: Row = bytes(range(30)) + bytes.fromhex("9c35"), [2543604, 25933002]
RARE = [
    *("z_eq_bound", "z_bound_minus1", "r0_eq_bound", "r0_bound_minus1", "h_omega_plus1"),
    *("h_eq_omega", "empty_hint_row", "makehint_plus_gamma2", "makehint_minus_gamma2_w1_zero"),
    "makehint_minus_gamma2_w1_nonzero",
]
# The row of A, and the factor that a product carries when it is centred.
SUMS = {
    "a sum of Montgomery products passes 2^31": (0, pow(2, -32, Q)),
    "a sum of plain products passes 2^31": (-1, 1),
}


def _seeds(scheme: dl.Scheme, seed: bytes) -> tuple[bytes, bytes]:
    both = hashlib.shake_256(seed + bytes([scheme.k, scheme.l])).digest(96)
    return both[:32], both[32:]


def _matrix_events(scheme: dl.Scheme, seed: bytes) -> set[str]:
    rho, _ = _seeds(scheme, seed)
    places = itertools.product(range(scheme.k), range(scheme.l))
    streams = b"".join(hashlib.shake_128(rho + bytes([s, r])).digest(840) for r, s in places)
    triples = np.frombuffer(streams, np.uint8).reshape(-1, 280, 3).astype(np.int32)
    candidates = triples[..., 0] | triples[..., 1] << 8 | (triples[..., 2] & 127) << 16
    good = candidates < Q
    taken = good.cumsum(axis=1) - good
    read = taken < N
    refused = read & ~good
    events = {
        "a_is_q": (candidates[read] == Q).any(),
        "a_is_q_minus_1": (candidates[read] == Q - 1).any(),
        "a_is_0": (candidates[read] == 0).any(),
        "a_first_refused": refused[:, 0].any(),
        "a_last_refused": (taken[refused] == N - 1).any(),
        "a_two_refused": (refused[:, 1:] & refused[:, :-1]).any(),
        "a_long_stream": read.sum(axis=1).max() > N + 4,
    }
    return {name for name, happened in events.items() if happened}


def _secret_events(scheme: dl.Scheme, seed: bytes) -> set[str]:
    _, rho_prime = _seeds(scheme, seed)
    nonces = range(scheme.k + scheme.l)
    streams = b"".join(hashlib.shake_256(rho_prime + bytes([n, 0])).digest(408) for n in nonces)
    data = np.frombuffer(streams, np.uint8).reshape(len(nonces), -1)
    nibbles = np.stack([data & 15, data >> 4], axis=-1).reshape(len(nonces), -1)
    read = ((nibbles < (15 if scheme.eta == 2 else 9)).cumsum(axis=1) < N).sum(axis=1) + 1
    usual = 2 * SHAKE256_BLOCK * (1 if scheme.eta == 2 else 2)  # nibbles
    # With eta = 2 every other stream passes its first block, so this asks for a long way past it.
    beyond = 16 if scheme.eta == 2 else 0
    events = {"s_extra_block": read.max() > usual + beyond, "s_ends_on_block": usual in read}
    return {name for name, happened in events.items() if happened}


def _rounding_events(scheme: dl.Scheme, seed: bytes) -> set[str]:
    parts = private_parts(scheme, scheme.keygen(seed).expanded_bytes())
    product = kernels.dot(kernels.expand_a(scheme, parts.rho), kernels.ntt(parts.s1))
    t = kernels.inverse_ntt(product) % Q + parts.s2
    events = {
        "t0_tie": (parts.t0 == 2 ** (scheme.d - 1)).any(),
        "t_above_q": (t > Q).any(),
        "t_is_q": (t == Q).any(),
        "t_is_0": ((t == 0) & (parts.s2 < 0)).any(),
        "t_below_0": (t < 0).any(),
    }
    return {name for name, happened in events.items() if happened}


def _nothing_rare(scheme: dl.Scheme, seed: bytes) -> set[str]:
    seen = _matrix_events(scheme, seed) | _rounding_events(scheme, seed)
    return set() if seen or "s_extra_block" in _secret_events(scheme, seed) else {"plain_key"}


KEY_EVENTS = {
    "plain_key": _nothing_rare,
    **dict.fromkeys(("a_is_q", "a_is_q_minus_1", "a_is_0", "a_long_stream"), _matrix_events),
    **dict.fromkeys(("a_first_refused", "a_last_refused", "a_two_refused"), _matrix_events),
    **dict.fromkeys(("s_extra_block", "s_ends_on_block"), _secret_events),
    **dict.fromkeys(("t0_tie", "t_above_q", "t_is_q", "t_below_0", "t_is_0"), _rounding_events),
}


def _worth_watching(key: dl.PrivateKey, first: int) -> Iterator[int]:
    """C picks, among a million messages, the short ones that have many or rare events."""
    for start in range(first, first + 10**6, 10**4):
        seen = search.scan(key, range(start, start + 10**4), RARE)
        attempts, (z, r0, *_) = seen["attempts"], seen["rejected"].T
        is_rare = seen["at"][:, 4:].any(axis=1)
        is_chain = (np.maximum(z, r0) == attempts - 1) & (z + r0 == attempts - 1)
        picked = (is_rare & (attempts <= 4)) | (attempts > 256 // key.scheme.l)
        picked |= (start < first + 10**5) & ((attempts <= 2) | (is_chain & (attempts <= 6)))
        picked |= (start == first) & (attempts <= 36)
        yield from (start + np.flatnonzero(picked)).tolist()


def _messages(scheme: dl.Scheme, seed: bytes, known: list[int]) -> list[int]:
    key, library = scheme.keygen(seed), Library(scheme)
    numbers = sorted({*known, *_worth_watching(key, max(known, default=0))})
    signings = [sightings.Signing(key, search.numeral(number)) for number in numbers]
    sightings.watch(library, signings, library.rnd)
    return sorted(int(one.message) for some in sightings.cover(signings).values() for one in some)


def _best_values(factors: np.ndarray, count: int) -> np.ndarray:
    """The v for which the centred products v * factors have the largest sums."""
    # As fractions of q in 32 bits, which wrap by themselves. A product within 1% of q/2 counts as
    # negative, because a lazy reduction may leave it on either side.
    steps = (factors.astype(np.int64) * 2**32 // Q).astype(np.uint32)
    sums = np.zeros(Q, np.int32)
    for start in range(0, Q, 2**15):
        v = np.arange(start, min(start + 2**15, Q), dtype=np.uint32)
        for step in steps:
            sums[start : start + len(v)] += (v * step + np.uint32(2**32 // 100)).view(np.int32) >> 8
    return np.argpartition(sums, -count)[-count:]


def _large_sum(scheme: dl.Scheme, row: int, factor: int) -> list[int]:
    """A short z for which the last layers of the inverse NTT add up large products, under rho = 0.

    A polynomial in X^32 has an NTT of eight values, each in 32 places. Any choice of those gives
    eight coefficients, and one choice in 8^8 gives short ones if gamma1 is 2^19.

    An overflow lowers w[row][0] by only 16,382 or 41,978, so that must lie just above an edge.
    """
    bound, matrix = scheme.gamma1 - scheme.beta - 1, kernels.expand_a(scheme, bytes(32))
    unit = kernels.inverse_ntt(np.eye(8, dtype=np.int32).repeat(32, axis=1))[:, ::32]
    choices = []
    for a_hat in matrix[row].astype(np.int64):
        best = [_best_values(part * factor % Q, 11) for part in a_hat.reshape(8, 32)]
        left, right = (
            np.array(list(itertools.product(*best[half]))) @ unit[half] % Q
            for half in (slice(4), slice(4, 8))
        )
        found = []
        for one in left:
            sums = (one + right[(one[0] + right[:, 0] + bound) % Q < 2 * bound] + bound) % Q
            found += (sums[(sums < 2 * bound).all(axis=1)] - bound).tolist()
        choices.append(found)
    z = np.zeros((scheme.l, N), np.int32)
    for choice in itertools.product(*choices):
        z[:, ::32] = choice
        w = kernels.inverse_ntt(kernels.dot(matrix[row], kernels.ntt(z)))
        if kernels.decompose(scheme, w)[1][0] < 8000 - scheme.gamma2:
            return list(z[:, ::32].ravel().tolist())
    raise AssertionError("no choice is short and on an edge")


def stored() -> dict[tuple[str, str], Row]:
    """The table, by scheme and purpose."""
    with TABLE.open(encoding="utf-8", newline="") as stream:
        return {
            (name, purpose): (bytes.fromhex(seed), list(map(int, numbers.split())))
            for name, purpose, seed, numbers in list(csv.reader(stream))[1:]
        }


def _rows(scheme: dl.Scheme, known: dict[str, Row], more: bool) -> Iterator[tuple[str, Row]]:
    for name, events in KEY_EVENTS.items():
        seeds = (number.to_bytes(32, "little") for number in itertools.count(1))
        tried = itertools.chain([known[name][0]] if name in known else [], seeds)
        known[name] = next(seed for seed in tried if name in events(scheme, seed)), []
        yield name, known[name]
    seed, numbers = known.get("messages", known["plain_key"])
    yield "messages", (seed, _messages(scheme, seed, numbers) if more or not numbers else numbers)
    if scheme.name == "ML-DSA-44":  # whose z is too short, and l too small, for a large sum
        yield "messages under a key with a large t0", PRONE_TO_REJECT
        return
    for name, (row, factor) in SUMS.items():
        yield name, known.get(name) or (bytes(32), _large_sum(scheme, row, factor))


def main() -> None:
    table, lines = stored(), ["scheme,purpose,seed,numbers"]
    for name in SCHEMES:
        known = {purpose: row for (of, purpose), row in table.items() if of == name}
        for purpose, (seed, numbers) in _rows(dl.scheme(name), known, "--messages" in sys.argv):
            lines.append(f"{name},{purpose},{seed.hex()},{' '.join(map(str, numbers))}")
            print(lines[-1], flush=True)
    TABLE.write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()

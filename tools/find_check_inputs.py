"""Finds the rare inputs of `dl.check`, and writes them to data/check_inputs.csv.

    python tools/find_check_inputs.py

A row that still reaches its event is kept, so only new events are searched for. Each input has
as few attempts as its event allows, so that it shows one fault and no other.
"""

import csv
import hashlib
import itertools
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

import dilithium_lab as dl
from dilithium_lab.conformance.signing_cases import is_uneventful
from dilithium_lab.core.binding.limits import N, Q
from dilithium_lab.core.loop.trace import Attempt, Trace
from dilithium_lab.core.primitives import kernels
from dilithium_lab.core.primitives.encodings import private_parts
from dilithium_lab.core.probes import search

TABLE = Path(__file__).resolve().parents[1] / "data" / "check_inputs.csv"
SCHEMES = ("ML-DSA-44", "ML-DSA-65", "ML-DSA-87")
SHAKE256_BLOCK = 136
# The largest t0 among 100,000 keys. It makes ML-DSA-44's two rarest events a matter of minutes.
PRONE_TO_REJECT = bytes(range(30)) + bytes.fromhex("9c35")
Row = tuple[bytes, bytes]  # a key's seed, and a message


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
    read = good.cumsum(axis=1) - good < N
    events = {
        "a_is_q": (candidates[read] == Q).any(),
        "a_is_q_minus_1": (candidates[read] == Q - 1).any(),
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
        "t_above_q": (t >= Q).any(),
        "t_below_0": (t < 0).any(),
    }
    return {name for name, happened in events.items() if happened}


def _nothing_rare(scheme: dl.Scheme, seed: bytes) -> set[str]:
    seen = _matrix_events(scheme, seed) | _rounding_events(scheme, seed)
    return set() if seen or "s_extra_block" in _secret_events(scheme, seed) else {"plain_key"}


KEY_EVENTS = {
    "plain_key": _nothing_rare,
    **dict.fromkeys(("a_is_q", "a_is_q_minus_1", "a_long_stream"), _matrix_events),
    **dict.fromkeys(("s_extra_block", "s_ends_on_block"), _secret_events),
    **dict.fromkeys(("t0_tie", "t_above_q", "t_below_0"), _rounding_events),
}


class Event(NamedTuple):
    """`sighted` and `attempts` narrow the search in C; `holds` decides."""

    sighted: tuple[str, ...]
    attempts: range
    holds: Callable[[Trace], bool] = lambda trace: True


def _fails_only(check: str, attempt: Attempt, scheme: dl.Scheme) -> bool:
    failed = {
        "z": attempt.norm_z >= scheme.gamma1 - scheme.beta,
        "r0": attempt.norm_r0 >= scheme.gamma2 - scheme.beta,
        "ct0": attempt.norm_ct0 >= scheme.gamma2,
        "hint": attempt.hint_weight > scheme.omega,
    }
    return [name for name in failed if failed[name]] == [check]


def _norm_events(scheme: dl.Scheme, name: str, bound: int) -> Iterator[tuple[str, Event]]:
    def outside(trace: Trace, limit: int) -> list[tuple[int, int]]:
        """The first attempt's coefficients from `limit` on, if no other check rejects it."""
        if not (trace[0].accepted or _fails_only(name, trace[0], scheme)):
            return []
        values = trace[0].values[name].ravel()
        return [(int(at), int(values[at])) for at in np.flatnonzero(np.abs(values) >= limit)]

    def only(limit: int, wanted: Callable[[int, int], bool]) -> Callable[[Trace], bool]:
        return lambda trace: len(found := outside(trace, limit)) == 1 and wanted(*found[0])

    def signed(sign: int) -> Iterator[tuple[str, Event]]:
        beyond = only(bound, lambda _, value: sign * value > bound)
        on = only(bound, lambda _, value: sign * value == bound)
        inside = only(bound - 1, lambda _, value: sign * value == bound - 1)
        yield "beyond", Event((f"{name}_reject",), range(2, 3), beyond)
        yield "on_bound", Event((f"{name}_eq_bound",), range(2, 3), on)
        yield "inside", Event((f"{name}_bound_minus1",), range(1, 2), inside)

    for side, sign in (("plus", 1), ("minus", -1)):
        yield from ((f"{name}_{where}_{side}", event) for where, event in signed(sign))
    last = N * (scheme.l if name == "z" else scheme.k) - 1
    at_end = only(bound, lambda at, value: at == last and abs(value) > bound)
    yield f"{name}_last", Event((f"{name}_reject",), range(2, 3), at_end)


def signing_events(scheme: dl.Scheme) -> dict[str, Event]:
    """The events that the scheme can reach in a search of minutes."""
    one, two, past = range(1, 2), range(2, 3), -(-256 // scheme.l) + 1

    def decides(*checks: str) -> Callable[[Trace], bool]:
        return lambda trace: all(any(_fails_only(c, a, scheme) for a in trace) for c in checks)

    def empty(row: int) -> Callable[[Trace], bool]:
        return lambda trace: not trace[0].values["h"][row].any()

    events = {
        **dict(_norm_events(scheme, "z", scheme.gamma1 - scheme.beta)),
        **dict(_norm_events(scheme, "r0", scheme.gamma2 - scheme.beta)),
        "hints_beyond": Event(("h_reject",), two, lambda t: t[0].hint_weight > scheme.omega + 1),
        "hints_omega_plus_1": Event(("h_omega_plus1",), two),
        "hints_omega": Event(("h_eq_omega",), one),
        "makehint_plus": Event(("makehint_plus_gamma2",), one),
        "makehint_minus": Event(("makehint_minus_gamma2_w1_nonzero",), one),
        "makehint_minus_w1_zero": Event(("makehint_minus_gamma2_w1_zero",), one),
        "several_with_z": Event(("h_reject", "z_eq_bound"), range(5, 13), decides("z", "r0")),
        "several_with_r0": Event(("h_reject", "r0_eq_bound"), range(5, 13), decides("z", "r0")),
        "long_run": Event((), range(33, 37)),
        "counter_past_255": Event((), range(past, past + 40)),
    }
    if 256 % scheme.l:
        events["counter_across_255"] = Event((), range(past - 1, past))
    if scheme.tau * 2 ** (scheme.d - 1) >= scheme.gamma2:
        events["ct0_beyond"] = Event(("ct0_reject",), range(2, 20), decides("ct0"))
    else:  # With ML-DSA-44's many hints, an empty row is as rare as a ct0 rejection.
        events["hints_first_empty"] = Event(("empty_hint_row",), one, empty(0))
        events["hints_last_empty"] = Event(("empty_hint_row",), one, empty(-1))
    return events


def _matches(key: dl.PrivateKey, event: Event, numbers: range) -> Iterator[bytes]:
    sightings = search.scan(key, numbers, event.sighted)
    likely = np.isin(sightings["attempts"], event.attempts)
    for name in event.sighted:
        likely &= search.first_attempt_with(sightings, name) > 0
    messages = (search.numeral(numbers[index]) for index in np.flatnonzero(likely))
    for message in messages:
        trace = key.trace(message)
        if event.holds(trace) and (len(trace) != 2 or is_uneventful(key.scheme, trace[1])):
            yield message


def reaches(scheme: dl.Scheme, name: str, row: Row) -> bool:
    """Whether the input has the event of that name."""
    seed, message = row
    if name in KEY_EVENTS:
        return name in KEY_EVENTS[name](scheme, seed)
    alone = range(int(message), int(message) + 1)
    return any(_matches(scheme.keygen(seed), signing_events(scheme)[name], alone))


def _search(scheme: dl.Scheme, name: str, found: dict[str, Row]) -> Row:
    if name in KEY_EVENTS:
        seeds = (number.to_bytes(32, "little") for number in itertools.count(1))
        return next(seed for seed in seeds if reaches(scheme, name, (seed, b""))), b""
    rarest = scheme.name == "ML-DSA-44" and name in ("ct0_beyond", "counter_past_255")
    seed = PRONE_TO_REJECT if rarest else found["plain_key"][0]
    key, event = scheme.keygen(seed), signing_events(scheme)[name]
    spans = (range(first, first + 2000) for first in itertools.count(0, 2000))
    return seed, next(message for span in spans for message in _matches(key, event, span))


def stored() -> dict[tuple[str, str], Row]:
    """The table, by scheme and event."""
    with TABLE.open(encoding="utf-8", newline="") as stream:
        return {
            (row["scheme"], row["event"]): (bytes.fromhex(row["key_seed"]), row["message"].encode())
            for row in csv.DictReader(stream)
        }


def main() -> None:
    known, lines = stored(), ["scheme,event,key_seed,message"]
    for scheme in map(dl.scheme, SCHEMES):
        found: dict[str, Row] = {}
        for name in (*KEY_EVENTS, *signing_events(scheme)):
            row = known.get((scheme.name, name))
            if row is None or not reaches(scheme, name, row):
                row = _search(scheme, name, found)
            found[name] = row
            lines.append(f"{scheme.name},{name},{row[0].hex()},{row[1].decode()}")
            print(lines[-1], flush=True)
    TABLE.write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()

"""Which comparisons of Algorithm 7 decide a signature, and the fewest messages that meet them all.

A *sighting* is a kind's name and a target within that kind, such as "lane 3". An attempt is seen
only by a check that decides it alone, so a signer that is wrong there gives another signature.
"""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from dilithium_lab.conformance.cases import CATALOGUE
from dilithium_lab.conformance.library import Library
from dilithium_lab.core.binding.arrays import Array
from dilithium_lab.core.binding.limits import N, Q
from dilithium_lab.core.loop import driver
from dilithium_lab.core.loop.batch import Batch
from dilithium_lab.core.operations.keys import PrivateKey

CT0 = "ct0 beyond its bound"
_SEVERAL = "several events in one signature"
_LONG_RUN = 32
Sighting = tuple[int, str, str, list[str]]  # a row of a batch, a kind, a sentence, and targets


@dataclass
class Signing:
    """One message under one key. `events` has a sentence for each sighting."""

    key: PrivateKey
    message: bytes
    context: bytes = b""
    attempts: int = 0
    targets: dict[str, set[str]] = field(default_factory=dict)
    events: list[tuple[str, str]] = field(default_factory=list)


def _of_norm(a: Batch, name: str, bound: int, decides: Array) -> Iterator[Sighting]:
    s, beyond = a.scheme, f"{name} beyond its bound"
    values, norms, unreduced = a[name], a[f"norm_{name}"], a["z" if name == "z" else "u"]
    for n in np.flatnonzero(decides & (norms >= bound - 1)).tolist():
        rows, columns = np.nonzero(np.abs(values[n]) >= min(bound, norms[n]))
        found, i, j = values[n, rows, columns], int(rows[0]), int(columns[0])
        signs, excess = np.sign(found).tolist(), int(norms[n]) - bound
        about = " and ".join(map("{}[{}][{}] is {}".format, [name] * 3, rows, columns, found))
        place = [f"sign {signs[0]}", f"polynomial {i}", f"lane {j % 16}", f"block {j // 16}"]
        if name == "r0" and ((a["w"][n] - a["cs2"][n])[rows, columns] % Q >= Q - s.gamma2).all():
            yield n, "r0 where the high bits wrap", about, [f"excess {min(excess, 1)}"]
        if excess < 0:
            yield n, f"{name} just inside its bound", about, place * (len(found) == 1)
            continue
        layout = len(set(rows)), len(set(columns % 16)), len(set(signs))
        is_spread = min(layout[:2]) > 1 and layout[2] == 1  # so that no one place decides it
        yield n, beyond, about, [place[0]] * is_spread
        if len(found) == 2 and not is_spread:
            yield n, f"{beyond} twice", about, [f"polynomials, lanes and signs: {layout}"]
        if len(found) == 1:
            targets = [f"{one}, {other}" for one, other in itertools.combinations(place, 2)]
            targets += [f"end {j} of polynomial {i}"] * (j in (0, N - 1))
            targets += ["past gamma"] * bool(abs(unreduced[n, i, j]) > bound + s.beta)
            yield n, f"{beyond} in each place", about, targets
        if excess == 0:
            yield n, f"{name} on its bound", about, place * (len(found) == 1)


def _of_batch(a: Batch) -> Iterator[Sighting]:
    s, hints, w, e = a.scheme, a["hint_weight"], a["w"] % Q, a["u"] + a["ct0"]
    z, r0 = a["norm_z"] < s.gamma1 - s.beta, a["norm_r0"] < s.gamma2 - s.beta
    ct0, few, kappa = a["norm_ct0"] < s.gamma2, hints <= s.omega, a["attempt"] * s.l
    yield from _of_norm(a, "z", s.gamma1 - s.beta, r0 & ct0 & few)
    yield from _of_norm(a, "r0", s.gamma2 - s.beta, z & ct0 & few)
    ends, makehint, low = "w at the ends of its range", "MakeHint at gamma2", e == -s.gamma2
    counter, empty = "the mask counter past 255", a["h"].sum(axis=2) == 0
    beside = [sign * s.gamma2 + step for sign in (1, -1) for step in (1, -1)]
    rejecting = [
        ("too many hints", "there are more than omega hints", ct0 & ~few),
        ("omega + 1 hints", "there are omega + 1 hints", ct0 & (hints == s.omega + 1)),
        (CT0, "c t0 alone is too large", few & ~ct0),
    ]
    accepted = [
        (ends, "w has 0", w == 0),
        (ends, "w has q - 1", w == Q - 1),
        (ends, "w - c s2 is below 0", w < a["cs2"]),
        (ends, "w - c s2 is q or more", w - a["cs2"] >= Q),
        ("exactly omega hints", "there are omega hints", hints == s.omega),
        *(("a polynomial without hints", f"h[{i}] is zero", empty[:, i]) for i in range(s.k)),
        (makehint, "u + c t0 has gamma2: no hint", e == s.gamma2),
        (makehint, "u + c t0 has -gamma2 where w1 is not 0: a hint", low & (a["w1"] != 0)),
        (makehint, "u + c t0 has -gamma2 where w1 is 0: no hint", low & (a["w1"] == 0)),
        *(("MakeHint beside gamma2", f"u + c t0 has {x}", e == x) for x in beside),
        ("a long run", "all checks pass", a["attempt"] >= _LONG_RUN),
        (counter, "the nonces run across 255", (kappa < 256) & (kappa + s.l > 256)),
        (counter, "the nonces are all past 255", kappa >= 256),
    ]
    for events, passes in ((rejecting, z & r0), (accepted, z & r0 & ct0 & few)):
        for kind, about, where in events:
            rows = np.flatnonzero(passes & where.reshape(len(a), -1).any(axis=1))
            yield from ((n, kind, about, [about]) for n in rows.tolist())


def watch(library: Library, signings: list[Signing], rnd: bytes) -> None:
    """Signs them, and fills in their attempts and sightings."""
    keys = driver.Keys([one.key._expand() for one in signings], np.arange(len(signings)))
    mus = [library.mu(one.key._tr, one.message, one.context) for one in signings]
    config, count = signings[0].key._config, len(signings)
    for a in driver.rounds(config, driver.STANDARD, keys, range(count), (None, mus), rnd * count):
        rows, numbers = [signings[place] for place in a["signature"]], (a["attempt"] + 1).tolist()
        for n, kind, about, targets in _of_batch(a):
            rows[n].targets.setdefault(kind, set()).update(targets)
            rows[n].events.append((kind, f"in attempt {numbers[n]}, {about}"))
        for one, number in zip(rows, numbers, strict=True):
            one.attempts = number
    for one in signings:
        if one.targets.keys() >= {"z beyond its bound", "r0 beyond its bound", "too many hints"}:
            one.targets[_SEVERAL] = {_SEVERAL}
            one.events.append((_SEVERAL, "z, r0 and the hints each reject an attempt"))


def cover(signings: list[Signing]) -> dict[str, list[Signing]]:
    """For each kind, few signings that reach all the targets that any does, the shortest first.

    A signing serves only the last kind that it meets, so that no later fault can fail it.
    """
    chosen: dict[str, list[Signing]] = {}
    for kind in reversed(CATALOGUE["loop"]):
        fit = [one for one in signings if kind in one.targets]
        signings = [one for one in signings if kind not in one.targets]
        picks, wanted = [], set().union(*(one.targets[kind] for one in fit))
        while fit := [one for one in fit if not wanted.isdisjoint(one.targets[kind])]:
            best = max(fit, key=lambda one: len(one.targets[kind] & wanted) / (one.attempts + 1))
            wanted -= best.targets[kind]
            picks.append(best)
        chosen[kind] = sorted(picks, key=lambda one: one.attempts)
    return dict(reversed(chosen.items()))

"""Flawed variants and safe ones, drawn from a seed.

Each maker takes a generator and a scheme, and gives the functions of a variant.
"""

from typing import NamedTuple

import numpy as np

import dilithium_lab as dl


class Drawn(NamedTuple):
    scheme: dl.Scheme
    variant: dl.Variant
    keys: int
    secret: str | None  # that it must be shown to leak
    is_standard: bool = False


def uniform(rng, shape, s):
    return rng.integers(1 - s.gamma1, s.gamma1 + 1, shape)


def standard(a):
    s = a.scheme
    early = (a["norm_z"] < s.gamma1 - s.beta) & (a["norm_u"] < s.gamma2 - s.beta)
    return early & (a["norm_ct0"] < s.gamma2) & (a["hint_weight"] <= s.omega)


def edited(edit):
    """A uniform mask, which `edit(y, rng)` changes in place. It gets y as one row."""

    def mask(rng, shape, s):
        y = uniform(rng, shape, s)
        edit(y.reshape(-1), rng)
        return y

    return {"mask": mask}


def also(condition):
    return {"accept": lambda a: standard(a) & condition(a)}


def somewhere(draw, s, kinds=4):
    """One coefficient, that of each polynomial, one polynomial, or all."""
    i, j = draw.integers(s.l), draw.integers(256)
    places = [slice(256 * i + j, 256 * i + j + 1), slice(j, None, 256)]
    return [*places, slice(256 * i, 256 * i + 256), slice(None)][draw.integers(kinds)]


def one_of(draw, polynomials):
    return slice(None), draw.integers(polynomials), draw.integers(256)


# Flaws of the mask.


def constant(draw, s):
    place, value = somewhere(draw, s, 3), draw.integers(-s.gamma1 // 2, s.gamma1 // 2)
    return "s1", edited(lambda y, _: y[place].fill(value))


def stuck_bit(draw, s):
    place, bit = somewhere(draw, s), draw.integers(s.gamma1.bit_length() - 1)
    offset, is_set = draw.integers(2), draw.integers(2)

    def edit(y, _):
        y[place] = (y[place] - offset & ~(1 << bit) | is_set << bit) + offset

    return "s1" if bit < 8 else None, edited(edit)  # a decoy seldom differs in a high bit


def lattice(draw, s):
    place, step = somewhere(draw, s), int(2 ** draw.uniform(1, 8))
    is_wide = len(range(256 * s.l)[place]) >= 256
    step, offset = (step * draw.integers(1, 30), draw.integers(step)) if is_wide else (step, 0)
    count = s.gamma1 // step - 1

    def edit(y, rng):
        y[place] = offset + step * rng.integers(-count, count + 1, len(y[place]))

    return "s1", edited(edit)


def gap(draw, s):
    width = int(2 ** draw.uniform(4, 14))
    start = draw.integers(-s.gamma1 + 500, s.gamma1 - width - 500)

    def mask(rng, shape, s):
        y = rng.integers(1 - s.gamma1, s.gamma1 + 1 - width, shape)
        return y + width * (y >= start)

    return "s1", {"mask": mask}


def narrow(draw, s):
    place, bound = somewhere(draw, s), int(s.gamma1 * draw.uniform(0.05, 0.9))

    def edit(y, rng):
        y[place] = rng.integers(-bound, bound + 1, len(y[place]))

    return "s1" if place == slice(None) else None, edited(edit)


def copied(draw, s):
    """Some coefficients stand again further on, perhaps negated."""
    lag, sign = draw.integers(1, 128 * s.l), draw.choice([-1, 1])
    count = int(2 ** draw.uniform(0, np.log2(lag + 1)))
    start = draw.integers(256 * s.l - lag - count + 1)

    def edit(y, _):
        y[start + lag :][:count] = sign * y[start:][:count]

    return "s1", edited(edit)


def shared_bit(draw, s):
    lag, bit = draw.integers(1, 128 * s.l), 1 << draw.integers(s.gamma1.bit_length() - 1)
    later = np.flatnonzero(np.arange(256 * s.l) // lag % 2)

    def edit(y, _):
        y[later] = (y[later] - 1 & ~bit | y[later - lag] - 1 & bit) + 1

    return "s1" if bit < 8 else None, edited(edit)


def shared_parity(draw, s):
    """A few coefficients in each polynomial have the low bit of another."""
    lag = draw.integers(1, 100)
    places = (draw.permutation(lag)[:4] + 256 * np.arange(s.l)[:, None]).ravel()

    def edit(y, _):
        y[places + lag] = (y[places + lag] - 1 & ~1 | y[places] - 1 & 1) + 1

    return "s1", edited(edit)


def summed(draw, s):
    *terms, last = draw.permutation(s.l)[: draw.integers(3, s.l + 1)]

    def edit(y, _):
        y = y.reshape(-1, 256)
        y[last] = s.gamma1 - y[terms].sum(axis=0) % (2 * s.gamma1)

    return "s1", edited(edit)


def few_masks(draw, s):
    """A polynomial is a stretch of one long table."""
    i, table = draw.integers(s.l), uniform(draw, int(2 ** draw.uniform(10, 20)), s)

    def edit(y, rng):
        y[256 * i :][:256] = table[rng.integers(len(table) - 256) :][:256]

    return "s1", edited(edit)


def bell(draw, s):
    sigma = draw.uniform(500, 3000)
    return "s1", {"mask": lambda rng, shape, _: np.rint(rng.normal(0, sigma, shape)).astype(int)}


# Flaws of a check.


def selected_challenges(draw, s):
    secret, rank = [("s1", s.l), ("s2", s.k)][draw.integers(2)]
    place, level = one_of(draw, rank), draw.integers(-5, 6)
    rule = [
        lambda product: product[place] > level,
        lambda product: product[place] % 2 == level % 2,
        lambda product: np.abs(product[place]) < 10 + level,
        lambda product: product[place[:2]].sum(axis=1) > level,
        lambda product: np.abs(product[place[:2]]).max(axis=1) < s.beta / 3,
    ][draw.integers(5)]
    return secret, also(lambda a: rule(a[f"c{secret}"]))


def selected_masks(draw, s):
    secret, mask, rank = [("s1", "y", s.l), ("s2", "w0", s.k)][draw.integers(2)]
    place, bit = one_of(draw, rank), 1 << draw.integers(7)
    return secret, also(lambda a: a[mask][place] & bit == 0)


def gap_in_w0(draw, s):
    start, width = draw.integers(-s.gamma2 + 500, s.gamma2 - 1000), s.gamma2 // 2000
    return "s2", also(lambda a: ~(np.abs(a["w0"] - start) < width).any(axis=(1, 2)))


def wrong_check(draw, s):
    """A check looks at the mask in place of the value, or leaves out most of beta."""
    side, on_mask = draw.integers(2), draw.integers(2)
    names, bounds = ["z", "u"], [s.gamma1 - s.beta, s.gamma2 - s.beta]
    if on_mask:
        names[side] = ["y", "w0"][side]
    else:
        bounds[side] += s.beta - draw.integers(3)

    def accept(a):
        z, u = (np.abs(a[name]).max(axis=(1, 2)) for name in names)
        return (z < bounds[0]) & (u < bounds[1]) & (a["hint_weight"] <= s.omega)

    return ["s1", "s2"][side], {"accept": accept}


FLAWS = (
    *(constant, stuck_bit, lattice, gap, narrow, copied, shared_bit, shared_parity, summed),
    *(few_masks, bell, selected_challenges, selected_masks, gap_in_w0, wrong_check),
)


# Safe variants. Each says whether its signatures are distributed as the standard's.


def shuffled(draw, s):
    order, lag = draw.permutation(256 * s.l), draw.integers(1, 256)

    def edit(y, _):
        y[:] = y[order]
        y[lag:] = s.gamma1 - (y[lag:] + y[:-lag]) % (2 * s.gamma1)

    return True, edited(edit)


def wider(draw, s):
    low, high = s.gamma1 + draw.integers(0, s.beta, 2)
    return True, {"mask": lambda rng, shape, _: rng.integers(-low, high + 1, shape)}


def coin(draw, s):
    chance = draw.uniform(0.5, 1)
    return True, also(lambda a: a["coins"] < chance)


def stricter(draw, s):
    z, u = draw.integers(20, s.beta, 2)
    return False, also(
        lambda a: (a["norm_z"] < s.gamma1 - s.beta - z) & (a["norm_u"] < s.gamma2 - s.beta - u)
    )


def selected_values(draw, s):
    name, rank = [("z", s.l), ("u", s.k)][draw.integers(2)]
    place, bit = one_of(draw, rank), 1 << draw.integers(16)
    return False, also(lambda a: a[name][place] & bit == 0)


def public_challenges(draw, s):
    places = draw.permutation(256)[: draw.choice([8, 256])]
    return False, also(lambda a: a["c"][:, places].sum(axis=1) > 0)


def few_hints(draw, s):
    most = int(s.omega * draw.uniform(0.7, 0.8))
    return None, also(lambda a: a["hint_weight"] <= most)  # too slight a change to count on


def rejection(draw, s):
    """A Gaussian mask with Lyubashevsky's rejection step."""
    alpha = draw.uniform(12, 16)
    sigma = alpha * (256 * s.l * s.tau * s.eta * (s.eta + 1) / 3) ** 0.5

    def is_kept(a):
        z, v = a["z"].astype(float), a["cs1"]
        ratio = (v * (v - 2 * z)).sum(axis=(1, 2)) / (2 * sigma**2)
        return np.log1p(-a["coins"]) < ratio - 8 / alpha

    bell = {"mask": lambda rng, shape, _: np.rint(rng.normal(0, sigma, shape)).astype(int)}
    return False, bell | also(is_kept)


SAFE = (shuffled, wider, coin, stricter, selected_values, public_challenges, few_hints, rejection)


def _drawn(makers, seed):
    draw, maker = np.random.default_rng(seed), makers[seed % len(makers)]
    scheme = dl.scheme(draw.choice(["ML-DSA-44", "ML-DSA-65", "ML-DSA-87"], p=[0.7, 0.2, 0.1]))
    truth, functions = maker(draw, scheme)
    return scheme, dl.Variant(maker.__name__, **functions), int(draw.choice([1, 16])), truth


def flaw(seed):
    return Drawn(*_drawn(FLAWS, seed))


def safe(seed):
    *drawn, is_standard = _drawn(SAFE, seed)
    return Drawn(*drawn, None, is_standard)

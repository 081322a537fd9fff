"""What a label in someone else's dump may stand for."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator

from dilithium_lab._names import normalise

TEXTS = ("message", "context")  # which may be empty, or written as text
# Each name that a dump may hold, with other names for it: from the reference code and from NIST's
# intermediate values. A formula is matched without its signs and brackets.
_SPELLINGS = {
    "xi": "seed, keygen_input",
    "K": "key",
    "A_hat": "A, mat",
    "As1_hat": "A_hat * s1_hat",
    "As1": "NTTInverse(A_hat * s1_hat)",
    "t": "A * s1 + s2, NTTInverse(A_hat * s1_hat) + s2",
    "pk": "public_key",
    "sk": "private_key, secret_key",
    "message": "msg, M, input_message, signing_message",
    "context": "ctx",
    "rho_double_prime": "rho_prime, rho_prime_prime",
    "kappa": "first_nonce",
    "w_hat": "A_hat * y_hat",
    "w": "A * y, NTTInverse(A_hat * y_hat)",
    "w1": "HighBits(w)",
    "w0": "LowBits(w)",
    "w1_encoded": "w1_encode, w1_packed, W, w1Encode(w1), w1EncodeBytes, w1Encode(w1')",
    "c_tilde": "C",
    "c": "cp, SampleInBall(c_tilde)",
    **{f"c{name}_hat": f"c_hat * {name}_hat" for name in ("s1", "s2", "t0")},
    **{f"c{name}": f"NTTInverse(c_hat * {name}_hat)" for name in ("s1", "s2", "t0")},
    "z": "y + cs1",
    "r0": "LowBits(w - cs2)",
    "u": "w0 - cs2",
    **{f"norm_{name}": f"{name}_norm, norm_of_{name}" for name in ("z", "r0", "u", "ct0")},
    "h": "hint",
    "hint_weight": "hint_ones, norm_h",
    "signature": "sig, sigma",
    "t1_2d_hat": "t1_hat * 2^d",
    "Az_hat": "A_hat * z_hat",
    "ct1_2d_hat": "c_hat * t1_hat * 2^d, c_hat * t1_2d_hat",
    "w_approx": "w_prime_approx",
    "w1_prime": "w1",
}
_OTHERS = """
    rho rho_prime s1 s2 s1_hat s2_hat t1 t0 t0_hat t1_hat tr M_prime mu rnd nonces y y_hat c_hat
    outcome z_hat c_prime c_tilde_prime k l eta tau beta gamma1 gamma2 omega d q mlen
"""
NAMES = (*_OTHERS.split(), *_SPELLINGS)
_LAST_INDEX = re.compile(r"(.+?)(?:\s*\[\s*(\d{1,3})\s*\]|_(\d{1,3}))")
_SYMBOLS = str.maketrans(
    {"ξ": "xi", "ρ": "rho", "μ": "mu", "µ": "mu", "κ": "kappa", "σ": "sigma", "′": "'", "″": "''"}
    | {
        "‖": "||",
        "∞": "",
        "\u0302": "hat",
        "\u0303": "tilde",
        "Â": "Ahat",
        "ĉ": "chat",
        "ŷ": "yhat",
    }
    | {"ŝ": "shat", "⁻": "-", "¹": "1", "₀": "0", "₁": "1", "₂": "2"}
)
_REWRITES = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"\b(ntt\^?\(?-1\)?|ntt_?inv(erse)?|i(nv(erse)?)?_?ntt)\s*\(", "nttinverse("),
        (r"\bntt\s*\(([^()]*)\)", r"\1hat"),
        (r"\b([st])hat(\d)", r"\1\2hat"),
        (r"\|\|([^|]*)\|\|(_?inf)?", r"norm\1"),
        (r"\(\d+ bytes\)|[\"()*·∘^+]", ""),
    )
]


def _plain(name: str) -> str:
    name = name[1:-1] if name.startswith("'") and name.endswith("'") else name
    spelt = name.translate(_SYMBOLS).replace("''", "doubleprime").replace("'", "prime")
    for pattern, replacement in _REWRITES:
        spelt = pattern.sub(replacement, spelt)
    return re.sub("ntt$", "hat", normalise(spelt))


@functools.cache
def _names_by_spelling() -> dict[str, list[str]]:
    """A name comes before whatever else is spelt so."""
    others = [(other, name) for name, listed in _SPELLINGS.items() for other in listed.split(", ")]
    names: dict[str, list[str]] = {}
    for spelling, name in [*zip(NAMES, NAMES, strict=True), *others]:
        names.setdefault(_plain(spelling), []).append(name)
    return names


def _meanings(label: str) -> Iterator[tuple[str, tuple[int, ...]]]:
    indices: tuple[int, ...] = ()
    label = re.sub(r"((?:_\d+)+)(_ntt|_hat)$", r"\2\1", label.strip()[:100])
    label = re.sub(r"(?i)^(ntt\(\w+)((?:\[\d+\])+)\)$", r"\1)\2", label)
    while True:
        yield from ((name, indices) for name in _names_by_spelling().get(_plain(label), ()))
        if not (found := _LAST_INDEX.fullmatch(label)):
            return
        label, indices = found[1], (int(found[2] or found[3]), *indices)


@functools.lru_cache(maxsize=4096)
def meanings(label: str) -> tuple[tuple[str, tuple[int, ...]], ...]:
    """Each name that the label may stand for, with the indices that follow it.

    >>> meanings("w_0"), meanings("aHat * NTT(y)")
    ((('w0', ()), ('w', (0,)), ('w1_encoded', (0,))), (('w_hat', ()),))
    """
    stem = label.partition("[")[0]
    if stem != label and "(" not in stem and not meanings(stem):  # as for each word of a memory
        return ()
    return tuple(_meanings(label))


def stands_for(label: str, *names: str) -> bool:
    """Whether it may be the whole of one of those values."""
    return any((name, ()) in meanings(label) for name in names)

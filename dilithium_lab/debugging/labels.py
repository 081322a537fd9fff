"""What a label in someone else's dump may stand for."""

import functools
import re

from dilithium_lab._names import normalise

TEXTS = ("message", "context")  # which may be empty, or written as text
# Each name that a dump may hold, with any other names for it: from the reference code and from
# NIST's intermediate values. A formula is matched without its brackets and operators.
POLYNOMIALS = {
    **dict.fromkeys(("s1", "s2", "t1", "t0", "y", "c_prime", "minus_ct0"), ""),
    **{f"{name}_hat": "" for name in ("s1", "s2", "t1", "t0", "y", "c", "z")},
    "A_hat": "A, mat",
    "As1_hat": "A_hat * s1_hat",
    "As1": "NTTInverse(A_hat * s1_hat)",
    "t": "A * s1 + s2, NTTInverse(A_hat * s1_hat) + s2",
    "w_hat": "A_hat * y_hat",
    "w": "A * y, NTTInverse(A_hat * y_hat)",
    "w1": "HighBits(w)",
    "w0": "LowBits(w)",
    "c": "cp, SampleInBall(c_tilde)",
    **{f"c{name}_hat": f"c_hat * {name}_hat" for name in ("s1", "s2", "t0")},
    **{f"c{name}": f"NTTInverse(c_hat * {name}_hat)" for name in ("s1", "s2", "t0")},
    "z": "y + cs1",
    "r0": "LowBits(w - cs2)",
    "u": "w0 - cs2",
    "hint_input": "w - cs2 + ct0",
    "h": "hint",
    "t1_2d_hat": "t1_hat * 2^d",
    "Az_hat": "A_hat * z_hat",
    "ct1_2d_hat": "c_hat * t1_hat * 2^d, c_hat * t1_2d_hat",
    "w_approx": "w_prime_approx",
    "w1_prime": "w1",
}
NAMES = POLYNOMIALS | {
    **dict.fromkeys(("k", "l", "eta", "tau", "beta", "gamma1", "gamma2", "omega", "d", "q"), ""),
    **dict.fromkeys(("rho", "rho_prime", "M_prime", "mlen", "rnd", "c_tilde_prime"), ""),
    **dict.fromkeys(("attempt", "nonces", "outcome"), ""),
    "xi": "seed, keygen_input",
    "K": "key",
    "pk": "public_key",
    "sk": "private_key, secret_key",
    "tr": "tr_candidate",
    "mu": "mu_candidate",
    "message": "msg, M, input_message, signing_message",
    "context": "ctx",
    "rho_double_prime": "rho_prime, rho_prime_prime",
    "kappa": "first_nonce",
    "w1_encoded": "W, w1packed, w1Encode, w1Encode(w1), w1Encode(w1'), w1EncodeBytes, w1EncodeTemp",
    "c_tilde": "C",
    **{f"norm_{name}": f"{name}_norm, norm_of_{name}" for name in ("z", "r0", "u", "ct0")},
    "hint_weight": "hint_ones, norm_h",
    "signature": "sig, sigma",
}
_SECTIONS = {
    "keygen": "keygen|keygeneration",
    "signing": "setup|sign|signing|siggen|signaturegeneration|output",
    "verification": "verify|verification|sigver|signatureverification",
}
_LAST_INDEX = re.compile(r"(.+?)(?:\s*\[\s*(\d{1,7})\s*\]|_(\d{1,3}))")
_INNER_INDEX = re.compile(r"((?:_\d+|\[\d+\])+)(_ntt|_hat|\))$")  # as in s1_0_ntt and NTT(y[0])
_WORD_START = re.compile(r"(?<![^\s.:,;\]#/>|])(?=[-−|‖\"'(]*[^\W\d])")
_IN_A_FORMULA = re.compile(r"(?i)(\b(ntt|norm|max|min|len|size)( of)?|[\w)] ?[*+·∘]|\b\w\w? -) *$")
_SYMBOLS = str.maketrans(
    {"ξ": "xi", "ρ": "rho", "μ": "mu", "µ": "mu", "κ": "kappa", "σ": "sigma", "′": "'", "″": "''"}
    | {"‖": "||", "∞": "", "\u0302": "hat", "\u0303": "tilde", "Â": "Ahat", "ĉ": "chat", "−": "-"}
    | {"ŷ": "yhat", "ŝ": "shat", "⁻": "-", "¹": "1", "₀": "0", "₁": "1", "₂": "2"}
)
_REWRITES = {
    r"^'(.*)'$": r"\1",
    r"^-(?=\w)": "minus",
    "''": "doubleprime",
    "'": "prime",
    r"\b(ntt\^?\(?-1\)?|ntt_?inv(erse)?|i(nv(erse)?)?_?ntt)\s*\(": "nttinverse(",
    r"\bntt\s*\(([^()]*)\)": r"\1hat",
    r"\b([st])hat(\d)": r"\1\2hat",
    r"\|\|([^|]*)\|\|(_?inf)?": r"norm\1",
    r"[\"()*·∘^+]": "",
    "ntt$": "hat",
}


@functools.lru_cache(maxsize=4096)
def _plain(name: str) -> str:
    name = name.translate(_SYMBOLS).lower()
    for pattern, replacement in _REWRITES.items():
        name = re.sub(pattern, replacement, name)
    return normalise(name)


@functools.cache
def _names_by_spelling() -> dict[str, list[str]]:
    """A name comes before whatever else is spelt so."""
    others = [(other, name) for name in NAMES for other in NAMES[name].split(", ") if other]
    names: dict[str, list[str]] = {}
    for spelling, name in [*zip(NAMES, NAMES, strict=True), *others]:
        names.setdefault(_plain(spelling), []).append(name)
    return names


@functools.lru_cache(maxsize=8192)
def meanings(label: str) -> tuple[tuple[str, tuple[int, ...]], ...]:
    """Each name that the label may stand for, with the indices that follow it.

    >>> meanings("w_0"), meanings("aHat * NTT(y)")
    ((('w0', ()), ('w', (0,)), ('w1_encoded', (0,))), (('w_hat', ()),))
    """
    label = _INNER_INDEX.sub(r"\2\1", label.strip()[:100])
    found = [] if "[" in label else _names_by_spelling().get(_plain(label), [])
    if not (indexed := _LAST_INDEX.fullmatch(label)):
        return tuple((name, ()) for name in found)
    parts = ((name, (*part, int(indexed[2] or indexed[3]))) for name, part in meanings(indexed[1]))
    return (*((name, ()) for name in found), *parts)


def stands_for(label: str, *names: str) -> bool:
    """Whether it may be the whole of one of those values."""
    return any(name in names and not part for name, part in meanings(label))


@functools.lru_cache(maxsize=4096)
def start_of_label(text: str, *, in_prose: bool = True) -> int | None:
    """Where the longest label that ends the text starts. `in_prose` lets it follow a plain word.

    >>> [start_of_label(text) for text in ("[DEBUG] tb.y", "NTT of y", "w - cs2")]
    [11, None, None]
    """
    for start in (found.start() for found in _WORD_START.finditer(text)):
        if meanings(split_label(None, text[start:])[1]):
            is_prose = not in_prose and re.search(r"[a-z] +$", text[:start])
            return None if is_prose or _IN_A_FORMULA.search(text[:start]) else start
    return None


@functools.lru_cache(maxsize=4096)
def section_named(name: str) -> str | None:
    """The section that a heading or a key stands for, if any."""
    if numbered := re.fullmatch(r"attempt\W*(\d{1,6})", plain := normalise(name)):
        return f"attempt{int(numbered[1])}"
    return next((s for s, spellings in _SECTIONS.items() if re.fullmatch(spellings, plain)), None)


def split_label(section: str | None, label: str) -> tuple[str | None, str]:
    """A label may begin with its section, as in "attempt0.y"."""
    head, _, rest = label.partition(".")
    return (named, rest) if rest and (named := section_named(head)) else (section, label)

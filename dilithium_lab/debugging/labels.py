"""What a label in someone else's dump may stand for."""

import re
from collections.abc import Iterable, Iterator

from dilithium_lab._names import normalise

# Other names for ours, from the reference code and from published intermediate values.
_ALIASES = {
    "xi": ("seed", "keygen_input"),
    "K": ("key",),
    "A_hat": ("A", "mat"),
    "pk": ("public_key",),
    "sk": ("private_key", "secret_key"),
    "rho_double_prime": ("rho_prime", "rho_prime_prime"),
    "kappa": ("first_nonce",),
    "w1_encoded": ("w1_encode", "w1_packed", "W"),
    "c_tilde": ("C",),
    "c": ("cp",),
    "h": ("hint",),
    "hint_weight": ("hint_ones",),
    "signature": ("sig", "sigma"),
    "w_approx": ("w_prime_approx",),
    "w1_prime": ("w1",),
}
_LAST_INDEX = re.compile(r"(.+?)(?:\s*\[\s*(\d{1,3})\s*\]|_(\d{1,3}))")
_SYMBOLS = str.maketrans(
    {"ξ": "xi", "ρ": "rho", "μ": "mu", "µ": "mu", "κ": "kappa", "σ": "sigma", "′": "'", "″": "''"}
)


def _plain(name: str) -> str:
    spelt = name.translate(_SYMBOLS).replace("''", "doubleprime").replace("'", "prime")
    return re.sub("ntt$", "hat", normalise(spelt))


class Labels:
    """The spellings of some names. "w_0" may be w0 or w[0], so a label has several meanings."""

    def __init__(self, names: Iterable[str]) -> None:
        self._spelt: dict[str, list[str]] = {}
        names = list(dict.fromkeys(names))
        aliases = [(alias, name) for name in names for alias in _ALIASES.get(name, ())]
        for spelling, name in [*zip(names, names, strict=True), *aliases]:
            self._spelt.setdefault(_plain(spelling), []).append(name)

    def meanings(self, label: str) -> Iterator[tuple[str, tuple[int, ...]]]:
        """Each name that the label may stand for, with the indices that follow it."""
        indices: tuple[int, ...] = ()
        label = re.sub(r"((?:_\d+)+)(_ntt|_hat)$", r"\2\1", label.strip()[:100])
        while True:
            yield from ((name, indices) for name in self._spelt.get(_plain(label), ()))
            if not (found := _LAST_INDEX.fullmatch(label)):
                return
            label, indices = found[1], (int(found[2] or found[3]), *indices)

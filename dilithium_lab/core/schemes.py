"""Parameter sets: the 17 published ones, and custom ones made from them."""

from __future__ import annotations

import dataclasses
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from dilithium_lab._names import choose
from dilithium_lab._numbers import parse_whole
from dilithium_lab.core import keys, limits
from dilithium_lab.core.native import ffi, lib

if TYPE_CHECKING:
    from dilithium_lab.core.configuration import Configuration
    from dilithium_lab.core.strategies import Strategy

Generation = Literal["round2", "round3.1", "fips204"]
_GENERATIONS = {"round2": lib.DL_ROUND2, "round3.1": lib.DL_ROUND3, "fips204": lib.DL_FIPS204}
_FIXED = ("generation", "aes", "c_tilde_bytes")


@dataclass(frozen=True, repr=False)
class Scheme:
    """A parameter set. Get one from `dl.scheme`, and vary it with `replace`.

    `base` names the published set that it is, or that it was made from.
    """

    base: str
    generation: Generation
    aes: bool
    k: int
    l: int
    eta: int
    tau: int
    beta: int
    gamma1: int
    gamma2: int
    omega: int
    d: int
    c_tilde_bytes: int

    @cached_property
    def _changes(self) -> dict[str, int]:
        """The arguments of `replace` that make this set from the published one."""
        published = _PUBLISHED[choose(self.base, _PUBLISHED, "scheme")]
        for field in _FIXED:
            # It would not count as custom, and would sign with the published set's masks.
            if getattr(self, field) != getattr(published, field):
                raise ValueError(f"a set made from {self.base} cannot change its {field}")
        changed = {f for f in limits.RANGES if getattr(self, f) != getattr(published, f)}
        if changed & {"tau", "eta"} and self.beta != self.tau * self.eta:
            changed.add("beta")
        return {field: getattr(self, field) for field in limits.RANGES if field in changed}

    @cached_property
    def _params(self) -> Any:
        """The C core's dl_params, which also holds the derived widths and lengths."""
        params = ffi.new("dl_params *", {field: getattr(self, field) for field in limits.RANGES})
        params.generation = _GENERATIONS[self.generation]
        params.aes, params.custom, params.c_tilde_bytes = self.aes, self.custom, self.c_tilde_bytes
        if lib.dl_params_derive(params) != lib.DL_OK:
            raise ValueError(f"the C core does not support {self.name}")
        return params

    @cached_property
    def _configurations(self) -> dict[str | None, Configuration]:
        """Those of the default strategy, by back end."""
        return {}

    @property
    def custom(self) -> bool:
        """Whether it differs from every published set."""
        return bool(self._changes)

    @property
    def name(self) -> str:
        """The published name, then any changed fields. `dl.scheme` reads it back."""
        changes = ",".join(f"{field}={value}" for field, value in self._changes.items())
        return f"{self.base}({changes})" if changes else self.base

    @cached_property
    def seed_bytes(self) -> int:
        """The length of the seed of key generation."""
        return int(self._params.seed_bytes)

    @cached_property
    def public_key_bytes(self) -> int:
        """The length of a public key."""
        return int(self._params.public_key_bytes)

    @cached_property
    def private_key_bytes(self) -> int:
        """The length of an expanded private key."""
        return int(self._params.private_key_bytes)

    @cached_property
    def signature_bytes(self) -> int:
        """The length of a signature."""
        return int(self._params.signature_bytes)

    def replace(self, **changes: int) -> Scheme:
        """A custom set with other values of k, l, eta, tau, beta, gamma1, gamma2, omega or d.

        If tau or eta changes and beta is not given, beta becomes tau * eta, or the published
        beta if both are back at their published values. No security level is estimated. Raises
        ValueError, naming the field, for a set outside the limits or one that could hardly ever
        accept.

        >>> scheme("ML-DSA-44").replace(gamma1=2**18).signature_bytes
        2548
        """
        checked: dict[str, Any] = {}
        for name, value in changes.items():
            field = choose(name, limits.RANGES, "parameter")
            if field in checked:
                raise ValueError(f"{field} is given twice")
            checked[field] = limits.check_field(field, value, self.generation)
        tau, eta = checked.get("tau", self.tau), checked.get("eta", self.eta)
        if (tau, eta) != (self.tau, self.eta):
            published = _PUBLISHED[self.base]  # round 2's beta is below tau * eta
            is_back = (tau, eta) == (published.tau, published.eta)
            checked.setdefault("beta", published.beta if is_back else tau * eta)
        changed = dataclasses.replace(self, **checked)
        limits.refuse_hopeless(changed)
        return changed

    def keygen(
        self,
        seed: bytes | None = None,
        *,
        backend: str | None = None,
        strategy: Strategy | str | None = None,
    ) -> keys.PrivateKey:
        """A key from `seed` (32 bytes, or 96 in round 2), or from OS randomness.

        `strategy` chooses how the key is computed, as with "low-memory". It changes no byte.
        """
        return keys.generate(self, seed, backend, strategy)

    def private_key(self, expanded: bytes, *, backend: str | None = None) -> keys.PrivateKey:
        """A key from its expanded encoding. Only the length and the ranges are checked."""
        return keys.PrivateKey(self, expanded, backend)

    def public_key(self, raw: bytes, *, backend: str | None = None) -> keys.PublicKey:
        """A public key from its encoding."""
        return keys.PublicKey(self, raw, backend)

    def __reduce__(self) -> tuple[Any, ...]:
        return scheme, (self.name,)

    def __repr__(self) -> str:
        return f"dl.scheme({self.name!r})"


def _published() -> dict[str, Scheme]:
    q = limits.Q
    # k, l, eta, tau, beta, gamma1, gamma2, omega, d
    final = {
        ("44", "2", 32): (4, 4, 2, 39, 78, 2**17, (q - 1) // 88, 80, 13),
        ("65", "3", 48): (6, 5, 4, 49, 196, 2**19, (q - 1) // 32, 55, 13),
        ("87", "5", 64): (8, 7, 2, 60, 120, 2**19, (q - 1) // 32, 75, 13),
    }
    round2 = {
        "1": (3, 2, 7, 60, 375, (q - 1) // 16, (q - 1) // 32, 64, 14),
        "2": (4, 3, 6, 60, 325, (q - 1) // 16, (q - 1) // 32, 80, 14),
        "3": (5, 4, 5, 60, 275, (q - 1) // 16, (q - 1) // 32, 96, 14),
        "4": (6, 5, 3, 60, 175, (q - 1) // 16, (q - 1) // 32, 120, 14),
    }
    sets = [
        Scheme(f"ML-DSA-{rank}", "fips204", False, *numbers, c_tilde_bytes)
        for (rank, _, c_tilde_bytes), numbers in final.items()
    ]
    for aes, suffix in ((False, ""), (True, "-AES")):
        sets += [
            Scheme(f"Dilithium{level}{suffix}", "round3.1", aes, *numbers, 32)
            for (_, level, _), numbers in final.items()
        ]
        sets += [
            Scheme(f"Dilithium{level}-R2{suffix}", "round2", aes, *numbers, 40)
            for level, numbers in round2.items()
        ]
    return {entry.base: entry for entry in sets}


_PUBLISHED = _published()


def schemes() -> list[str]:
    """The names of the 17 published schemes."""
    return list(_PUBLISHED)


def parse_settings(settings: list[str]) -> dict[str, int]:
    """Arguments for `Scheme.replace` from texts such as "gamma1=2**20", "gamma1=2^20" or "k=5"."""
    changes = {}
    for setting in settings:
        name, _, text = setting.partition("=")
        field = choose(name, limits.RANGES, "parameter")
        if field in changes:
            raise ValueError(f"{field} is given twice")
        try:
            changes[field] = parse_whole(text)
        except ValueError:
            raise ValueError(
                f"{field} needs a whole number, as in {field}=5 or {field}=2^18; got {text!r}"
            ) from None
    return changes


def scheme(name: str | Scheme) -> Scheme:
    """The scheme of that name, matched without regard to case, `-`, `_` and spaces.

    >>> scheme("ml_dsa_65")
    dl.scheme('ML-DSA-65')
    >>> scheme("Dilithium2(gamma1=2^18)").gamma1
    262144
    """
    if isinstance(name, Scheme):
        return name
    if isinstance(name, str) and name.rstrip().endswith(")") and "(" in name:
        base, _, settings = name.rstrip()[:-1].partition("(")
        return scheme(base).replace(**parse_settings(settings.split(",")))
    return _PUBLISHED[choose(name, _PUBLISHED, "scheme")]

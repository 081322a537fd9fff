"""The numbers of a parameter set: the 23 published ones, and custom ones made from them."""

import dataclasses
import math
import operator
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, ClassVar, Literal, Self

from dilithium_lab._names import choose
from dilithium_lab._numbers import parse_whole, split_settings
from dilithium_lab.core.binding import limits
from dilithium_lab.core.binding.limits import N, Q
from dilithium_lab.core.binding.native import ffi, lib

Generation = Literal["round2", "round3.0", "round3.1", "ipd", "fips204"]
_GENERATIONS = {
    "round2": lib.DL_ROUND2,
    "round3.1": lib.DL_ROUND3,
    "fips204": lib.DL_FIPS204,
    "round3.0": lib.DL_ROUND30,
    "ipd": lib.DL_IPD,
}
_FIXED = ("generation", "aes", "c_tilde_bytes")

# The 16-bit mask counter allows 65536 / l attempts. A set must expect this many accepted ones in
# that many, so that a signature runs out of masks with probability below e^-20.
_ACCEPTED_PER_COUNTER = 20


def _derived(doc: str) -> "cached_property[int]":
    """An attribute that the C core works out, under the same name."""
    attribute: cached_property[int] = cached_property(
        lambda scheme: int(getattr(scheme._params, str(attribute.attrname)))
    )
    attribute.__doc__ = doc
    return attribute


@dataclass(frozen=True, repr=False)
class Parameters:
    """A `dl.Scheme` without its keys: all that the code below the keys needs to know of it."""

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

    q: ClassVar[int] = Q
    n: ClassVar[int] = N

    @classmethod
    def _named(cls, name: str | Self) -> Self:
        """See `dl.scheme`."""
        if isinstance(name, cls):
            return name
        if isinstance(name, str) and name.rstrip().endswith(")") and "(" in name:
            base, _, settings = name.rstrip()[:-1].partition("(")
            return cls._named(base).replace(**parse_settings(settings))
        published: Self = _instance(cls, choose(name, PUBLISHED, "scheme"))  # type: ignore[arg-type]
        return published

    @cached_property
    def _changes(self) -> dict[str, int]:
        """The arguments of `replace` that make this set from the published one."""
        published = PUBLISHED[choose(self.base, PUBLISHED, "scheme")]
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
        params = ffi.new("dl_params *", {field: getattr(self, field) for field in limits.RANGES})
        params.generation = _GENERATIONS[self.generation]
        params.aes, params.custom, params.c_tilde_bytes = self.aes, self.custom, self.c_tilde_bytes
        if lib.dl_params_derive(params) != lib.DL_OK:
            raise ValueError(f"the C core does not support {self.name}")
        return params

    @property
    def custom(self) -> bool:
        """Whether it differs from every published set."""
        return bool(self._changes)

    @property
    def name(self) -> str:
        """The published name, then any changed fields. `dl.scheme` reads it back."""
        changes = ",".join(f"{field}={value}" for field, value in self._changes.items())
        return f"{self.base}({changes})" if changes else self.base

    seed_bytes = _derived("The length of the seed of key generation.")
    public_key_bytes = _derived("The length of a public key.")
    private_key_bytes = _derived("The length of an expanded private key.")
    signature_bytes = _derived("The length of a signature.")
    mu_bytes = _derived("The length of the message representative, and of the masks' seed.")
    tr_bytes = _derived("The length of the public key's hash.")
    rnd_bytes = _derived("The length of a signature's randomness.")
    rho_prime_bytes = _derived("The length of the seed of s1 and s2.")
    z_bits = _derived("The width of a packed coefficient of z.")
    w1_bits = _derived("The width of a packed coefficient of w1.")
    t1_bits = _derived("The width of a packed coefficient of t1.")

    def replace(self, **changes: int) -> Self:
        """A custom set with other values of k, l, eta, tau, beta, gamma1, gamma2, omega or d.

        If tau or eta changes and beta is not given, beta becomes tau * eta, or the published
        beta if both are back at their published values. Raises ValueError, naming the field, for a
        set outside the limits or one that could hardly ever accept. `dl.theory.security` says what
        the change costs.

        >>> import dilithium_lab as dl
        >>> dl.scheme("ML-DSA-44").replace(gamma1=2**18).signature_bytes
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
            published = PUBLISHED[self.base]  # round 2's beta is below tau * eta
            is_back = (tau, eta) == (published.tau, published.eta)
            checked.setdefault("beta", published.beta if is_back else tau * eta)
        changed = dataclasses.replace(self, **checked)
        _refuse_hopeless(changed)
        return changed

    def __reduce__(self) -> tuple[Any, ...]:
        return operator.methodcaller("_named", self.name), (type(self),)

    def __repr__(self) -> str:
        return f"dl.scheme({self.name!r})"


def c_params(scheme: Parameters) -> Any:
    """The set as the C core takes it: a pointer to its dl_params."""
    return scheme._params


def _published() -> dict[str, Parameters]:
    # k, l, eta, tau, beta, gamma1, gamma2, omega, d
    final = {
        ("44", "2", 32): (4, 4, 2, 39, 78, 2**17, (Q - 1) // 88, 80, 13),
        ("65", "3", 48): (6, 5, 4, 49, 196, 2**19, (Q - 1) // 32, 55, 13),
        ("87", "5", 64): (8, 7, 2, 60, 120, 2**19, (Q - 1) // 32, 75, 13),
    }
    round2 = {
        "1": (3, 2, 7, 60, 375, (Q - 1) // 16, (Q - 1) // 32, 64, 14),
        "2": (4, 3, 6, 60, 325, (Q - 1) // 16, (Q - 1) // 32, 80, 14),
        "3": (5, 4, 5, 60, 275, (Q - 1) // 16, (Q - 1) // 32, 96, 14),
        "4": (6, 5, 3, 60, 175, (Q - 1) // 16, (Q - 1) // 32, 120, 14),
    }
    sets = [
        Parameters(f"ML-DSA-{rank}", "fips204", False, *numbers, c_tilde_bytes)
        for (rank, _, c_tilde_bytes), numbers in final.items()
    ]
    for aes, suffix in ((False, ""), (True, "-AES")):
        sets += [
            Parameters(f"Dilithium{level}{suffix}", "round3.1", aes, *numbers, 32)
            for (_, level, _), numbers in final.items()
        ]
        sets += [
            Parameters(f"Dilithium{level}-R2{suffix}", "round2", aes, *numbers, 40)
            for level, numbers in round2.items()
        ]
    for (rank, _, c_tilde_bytes), numbers in final.items():
        sets.append(Parameters(f"ML-DSA-{rank}-ipd", "ipd", False, *numbers, c_tilde_bytes))
    for (_, level, _), numbers in final.items():
        sets.append(Parameters(f"Dilithium{level}-R3.0", "round3.0", False, *numbers, 32))
    return {entry.base: entry for entry in sets}


PUBLISHED = _published()


@cache
def _instance(cls: type[Parameters], name: str) -> Any:
    """One object for each published set, since it keeps what was derived from it."""
    return cls(*dataclasses.astuple(PUBLISHED[name]))


def parse_settings(*texts: str) -> dict[str, int]:
    """Arguments for `Scheme.replace` from texts such as "gamma1=2^20" or "k=5,l=4"."""
    changes = {}
    for setting in split_settings(*texts):
        name, _, text = setting.partition("=")
        field = choose(name, limits.RANGES, "parameter")
        if field in changes:
            raise ValueError(f"{field} is given twice")
        try:
            changes[field] = parse_whole(text)
        except ValueError:
            raise ValueError(
                f"{field} needs a whole number, as in {field}=5 or {field}=2^18; got {text[:40]!r}"
            ) from None
    return changes


def _refuse_hopeless(s: Parameters) -> None:
    """Refuse a set that could hardly ever accept, naming the fields behind its worst check.

    These are normal approximations, good enough for a limit; dl.theory has the exact model.
    """
    from statistics import NormalDist  # slow to load, and published sets do not need it

    normal = NormalDist()
    spread = math.sqrt(s.tau / 12) * 2**s.d  # of a coefficient of c t0
    # E max(0, |x| - beta) for normal x, over the width of the r0 window.
    edge = s.beta / spread
    excess = 2 * spread * (normal.pdf(edge) - edge * normal.cdf(-edge))
    hint = min(excess / (2 * (s.gamma2 - s.beta)), 0.5)
    mean = N * s.k * hint
    passes = {
        "z check; raise gamma1, or lower beta or l": (1 - s.beta / s.gamma1) ** (N * s.l),
        "r0 check; raise gamma2, or lower beta or k": (1 - s.beta / s.gamma2) ** (N * s.k),
        "ct0 check; raise gamma2, or lower d or tau": (
            (1 - 2 * normal.cdf(-s.gamma2 / spread)) ** (N * s.k)
        ),
        "hint check; raise omega or gamma2, or lower d, tau or k": normal.cdf(
            (s.omega + 0.5 - mean) / math.sqrt(mean * (1 - hint) + 1e-9)
        ),
    }
    acceptance, least = math.prod(passes.values()), _ACCEPTED_PER_COUNTER * s.l / 65536
    if acceptance < least:
        worst = min(passes, key=passes.__getitem__)
        raise ValueError(
            f"{s.name} could hardly ever accept: about {acceptance:.1g} of attempts would pass, "
            f"and at least {least:.1g} must. Most fail the {worst}"
        )

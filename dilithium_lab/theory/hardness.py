"""`dl.theory.security`: the lattice problems behind a parameter set, and their cost."""

from dataclasses import asdict, dataclass
from typing import Any

from dilithium_lab.core.binding.limits import N, Q
from dilithium_lab.core.operations import schemes
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.sets import beta, lattices, strength
from dilithium_lab.core.sets.lattices import Attack
from dilithium_lab.core.sets.strength import caveats
from dilithium_lab.results import style
from dilithium_lab.results.base import Result
from dilithium_lab.results.hints import Axes, Figure
from dilithium_lab.results.tables import Table

_ATTACKS = {
    "primal": "key recovery, primal",
    "dual": "key recovery, dual",
    "sis": "forgery",
    "sis_strong": "strong forgery",
}
LEFT_OUT = (
    "An estimate is no proof. Core-SVP counts one sieve, and leaves out progressive BKZ, "
    "dimensions for free, memory, hybrid and combinatorial attacks, and what signatures leak."
)


class SchemeResult(Result):
    """A result about one parameter set, which carries that set's caveats."""

    scheme: Scheme

    def _caveats(self) -> list[str]:
        return caveats(self.scheme)


@dataclass(frozen=True, repr=False)
class Security(SchemeResult):
    """Core-SVP estimates. Get them from `dl.theory.security`.

    `primal` and `dual` recover the key, and `lwe` is the cheaper of them. `sis` forges a signature
    of a new message, and `sis_strong` another signature of a signed one. Each has `block_size`,
    `classical_bits` and `quantum_bits`. `challenge_bits` is the entropy of c, and `hash_bits`
    the length of the hash c_tilde that it is drawn from.
    """

    scheme: Scheme
    primal: Attack
    dual: Attack
    sis: Attack
    sis_strong: Attack
    challenge_bits: float
    _index = "attack"

    @property
    def lwe(self) -> Attack:
        """The cheaper of `primal` and `dual`."""
        return lattices.cheaper(self.primal, self.dual)

    @property
    def hash_bits(self) -> int:
        """The length of c_tilde."""
        return strength.hash_bits(self.scheme)

    def weaker_than(self, other: Scheme | str) -> list[str]:
        """Each respect in which this set falls short of another. Empty if there is none.

        >>> security("ML-DSA-44(eta=1)").weaker_than("ML-DSA-44")
        ['the block size for key recovery is 386, not 422']
        """
        return strength.weaknesses(self.scheme, schemes.scheme(other))

    @property
    def instances(self) -> dict[str, dict[str, Any]]:
        """The three problems, under the names of the lattice-estimator's arguments.

        Xs and Xe are the ends of a uniform distribution.
        """
        s = self.scheme
        small = [-s.eta, s.eta]
        weak, strong = (
            {"n": N * s.k, "q": Q, "length_bound": bound, "m": N * (s.k + s.l + 1), "norm": "oo"}
            for bound in lattices.forgery_bounds(s.tau, s.gamma1, s.gamma2, s.d)
        )
        lwe = {"n": N * s.l, "q": Q, "Xs": small, "Xe": list(small), "m": N * s.k}
        return {"lwe": lwe, "sis": weak, "sis_strong": strong}

    def to_estimator(self) -> str:
        """A program for Sage that gives `instances` to the lattice-estimator."""
        lines = ["from estimator import LWE, ND, SIS", "from sage.all import oo", ""]
        for name, instance in self.instances.items():
            problem, tag = name[:3].upper(), f"{self.scheme.name} {name}"
            arguments = ", ".join(
                f"{key}=ND.Uniform{tuple(value)}" if isinstance(value, list) else f"{key}={value}"
                for key, value in instance.items()
            )
            lines.append(f"{name} = {problem}.Parameters({arguments}, tag={tag!r})")
            lines.append(f"{problem}.estimate({name})")
        return "\n".join(lines) + "\n"

    def _data(self) -> dict[str, Any]:
        return {
            "source": "model",
            "scheme": self.scheme.name,
            **{name: asdict(getattr(self, name)) for name in (*_ATTACKS, "lwe")},
            "challenge_bits": self.challenge_bits,
            "hash_bits": self.hash_bits,
            "beta_excess_chance": beta.excess_chance(self.scheme),
            "instances": self.instances,
        }

    def _records(self) -> Table:
        return Table({"attack": name, **vars(getattr(self, name))} for name in _ATTACKS)

    def _caption(self) -> str:
        return f"{self.scheme.name}: core-SVP estimates, modelled"

    def _tables(self) -> dict[str, Table]:
        rows = (  # rounded down, as published
            {"attack": label}
            | {field.replace("_", " "): int(x) for field, x in vars(getattr(self, name)).items()}
            for name, label in _ATTACKS.items()
        )
        return {"attacks": Table(rows)}

    def _remarks(self) -> list[str]:
        entropy = f"The challenge has {int(self.challenge_bits)} bits of entropy"
        return [f"{entropy}, and its hash c_tilde has {self.hash_bits} bits.", LEFT_OUT]

    def _draw(self, main: Axes | None) -> Figure:
        bits = {label: int(getattr(self, name).classical_bits) for name, label in _ATTACKS.items()}
        return style.bar_chart(bits, "classical bits", self._caption(), main)


def security(scheme: Scheme | str) -> Security:
    """The estimates that the Dilithium specification makes, for any set.

    They compare sets with each other, and prove nothing: docs/custom-parameters.md says why.

    >>> level = security("ML-DSA-44")
    >>> level.primal.block_size, int(level.lwe.classical_bits), level.sis_strong.block_size
    (423, 123, 417)
    """
    s = schemes.scheme(scheme)
    return Security(s, *lattices.attacks(s), strength.challenge_bits(s.tau))

"""The byte budgets of Bos, Renes and Sprenkels, for any parameter set."""

import math

from dilithium_lab._checks import real_number, whole_number
from dilithium_lab.core.binding.limits import N
from dilithium_lab.core.operations import schemes
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.sets.strength import caveats
from dilithium_lab.results import style
from dilithium_lab.results.base import Result
from dilithium_lab.results.hints import Axes, Figure
from dilithium_lab.results.tables import Table
from dilithium_lab.theory.model import loop

_POLYNOMIAL = 4 * N
_SPONGE = 208  # a Keccak state and a position in it
_SIGN_BITS, _MOST_PUBLISHED_TAU = 8, 60
_UNPACKING_BUFFER = 32
_SMALL_PRIMES = (257, 769, 3329)  # each has a 256th root of unity; the paper needs two


class MemoryBudget(Result):
    """Sizes in bytes, by the paper's accounting, which leaves out the stack.

    Those named `..._saving` are what one technique takes off an ordinary implementation.
    """

    _index = "quantity"
    _scheme: Scheme | None = None

    def __init__(self, s: Scheme, w_bits: int) -> None:
        self._scheme, w = s, N // 8 * w_bits
        self.matrix_and_four_vectors = (s.k * s.l + 4 * s.k) * _POLYNOMIAL
        self.streaming_saving = (s.k * s.l + s.l) * _POLYNOMIAL  # A and y are not held
        self.w_polynomial = w
        self.compressed_w_saving = s.k * (_POLYNOMIAL - w)
        self.secret_transforms_saving = (2 * s.k + s.l) * _POLYNOMIAL  # of s1, s2 and t0
        self.one_row_saving = (s.k - 1) * w  # one polynomial of w, or of t, in place of k
        self.secret_polynomial = N // 8 * (2 * s.eta).bit_length()  # packed
        self.challenge = _SIGN_BITS + max(s.tau, _MOST_PUBLISHED_TAU)

        # The memory of one product with c, by each method.
        width = (2 * s.tau * s.eta).bit_length()
        self.ntt_product = _POLYNOMIAL + w
        self.schoolbook_product = _POLYNOMIAL + self.challenge + _UNPACKING_BUFFER
        self.small_ntt_product = 2 * 2 * N
        self.kronecker_product = 2 * N // 8 * width
        self.small_ntt_modulus = next(prime for prime in _SMALL_PRIMES if prime > 2 * s.tau * s.eta)
        self.kronecker_width = width  # in bits
        self.kronecker_operand = N // 8 * width

        verify = _POLYNOMIAL + w + 2 * _SPONGE + self.challenge
        minimal = verify + 2 * s.mu_bytes  # mu and the mask seed
        self.sign, self.minimal_sign, self.verify = minimal + self.one_row_saving, minimal, verify

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MemoryBudget) and self._data() == other._data()

    def _data(self) -> dict[str, int]:
        return {name: size for name, size in vars(self).items() if name != "_scheme"}

    def _caveats(self) -> list[str]:
        return caveats(self._scheme) if self._scheme else []

    def _tables(self) -> dict[str, Table]:
        return {"budget": Table({"quantity": name, "value": n} for name, n in self._data().items())}

    def _caption(self) -> str:
        return (
            "Modelled by the accounting of Bos et al., in bytes but for the modulus and the width"
        )

    def _draw(self, main: Axes | None) -> Figure:
        sizes = {
            n: size for n, size in self._data().items() if not n.endswith(("modulus", "width"))
        }
        return style.bar_chart(sizes, "bytes", "Memory budget (model)", main)


def memory_budget(scheme: Scheme | str, *, w_bits: int = 24) -> MemoryBudget:
    """The paper's budgets, with w held in `w_bits` bits a coefficient: 23, 24, or up to 32.

    A coefficient of c s takes 2 tau eta + 1 values, so the small prime and 2^width must exceed
    2 tau eta. The paper prints no total for signing; `sign` adds its named parts and two sponges.

    >>> budget = memory_budget("Dilithium3")
    >>> budget.sign, budget.verify, budget.small_ntt_modulus, budget.kronecker_width
    (6244, 2276, 769, 9)
    >>> budget.sign - memory_budget("Dilithium3", w_bits=23).sign
    192
    """
    return MemoryBudget(schemes.scheme(scheme), whole_number(w_bits, "w_bits", 23, 32))


def tail_probability(scheme: Scheme | str, factor: float = 2.0) -> float:
    """The chance that a signature takes more than `factor` times the mean number of attempts.

    >>> round(tail_probability("Dilithium3"), 3)
    0.115
    """
    if not 0 <= real_number(factor, "factor") <= 1000:
        raise ValueError(f"factor must be from 0 to 1000, got {factor}")
    model = loop(scheme)
    return float(model.sf(math.floor(factor * model.mean_attempts)))

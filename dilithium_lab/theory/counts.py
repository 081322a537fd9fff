"""The operations of one attempt, stage by stage, as the C core's counters see them."""

import itertools
import math
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from dilithium_lab.core.binding.limits import N
from dilithium_lab.theory.chain import Chain, Ending
from dilithium_lab.theory.secrets import Floats

STAGES = ("mask", "commit", "challenge", "respond")
OPERATIONS = (
    "mask_polynomials",
    "keccak",
    "aes_blocks",
    "ntt",
    "inverse_ntt",
    "pointwise",
    "products",
    "table_passes",
    "coefficients",
)
Counts = dict[str, float]

_RATE = 136  # of SHAKE256, in bytes
_AES_RUN = 64  # bytes: the AES stream comes four blocks at a time


def _falls_short(candidates: int, refusal: float) -> float:
    """The chance that fewer than 256 of the candidates are kept."""
    enough = sum(
        math.comb(candidates, refused) * refusal**refused * (1 - refusal) ** (candidates - refused)
        for refused in range(candidates - N + 1)
    )
    return 1 - enough


def _mean_at_failure(values: ArrayLike, ending: Ending) -> float:
    """The mean of values[j], where j is the first coefficient of its polynomial to fail."""
    return float(np.average(np.asarray(values), weights=(1 - ending.failure) ** np.arange(N)))


class _Counter:
    """Counts for the endings of one chain, in the loop of csrc/sign."""

    def __init__(self, chain: Chain) -> None:
        self.chain, self.scheme, self.strategy = chain, chain.scheme, chain.strategy

    @cached_property
    def stream(self) -> Counts:
        """The mean Keccak permutations or AES blocks behind one polynomial of y."""
        bits = self.scheme.z_bits
        refusal = 1 - self.chain.z.mass() / 2**bits
        # On cut-offs, a shaped mask spends one group of eight fields, or every other.
        spent = self.strategy.mask is not None
        wide = self.strategy.mask is not None and self.strategy.mask._is_wide(self.scheme)
        run = _AES_RUN if self.scheme.aes else _RATE
        first = math.ceil((N // 8 + spent) * bits / run)
        groups = (runs * run // bits for runs in itertools.count(first))
        chances = (_falls_short(8 * (n // 2 if wide else n - spent), refusal) for n in groups)
        runs = first + sum(itertools.takewhile(lambda chance: chance > 1e-10, chances))
        return {"aes_blocks": runs * _AES_RUN / 16} if self.scheme.aes else {"keccak": runs}

    def mask(self, ending: Ending) -> Counts:
        one = {"mask_polynomials": 1.0, **self.stream}
        return {name: count * ending.state.redrawn for name, count in one.items()}

    def commit(self, ending: Ending) -> Counts:
        k, redrawn = self.scheme.k, ending.state.redrawn
        sum_is_stale = self.strategy.cache == "sum" and redrawn > 1
        columns = self.scheme.l if sum_is_stale else redrawn
        return {"ntt": redrawn, "pointwise": k * columns, "inverse_ntt": k}

    def challenge(self, ending: Ending) -> Counts:
        """SampleInBall needs a second block less than once in 10^20 attempts."""
        round2 = self.scheme.generation == "round2"
        absorbed = self.scheme.mu_bytes + 32 * self.scheme.k * self.scheme.w1_bits
        return {"keccak": absorbed // _RATE + 1 + (not round2)}

    def multiplied(self, ending: Ending) -> dict[str, int]:
        """The polynomials that each check multiplies by c, in the order of the checks."""
        lengths = {"z": self.scheme.l, "r0": self.scheme.k, "ct0": self.scheme.k}
        done = {}
        for check in ("z", "r0", "ct0") if self.strategy.order == "z" else ("r0", "z", "ct0"):
            done[check] = lengths[check]
            if check == ending.outcome:
                if self.strategy.early_exit != "vector" or self.strategy.memory != "full":
                    done[check] = ending.polynomial + 1
                break
        return done

    def table_passes(self, done: dict[str, int]) -> int:
        s, word = self.scheme, 64 if self.strategy.product == "pspm64" else 32
        small = word // (2 * s.tau * s.eta).bit_length()
        large = word // (s.tau << s.d).bit_length()
        secrets = sum(math.ceil(done.get(check, 0) / small) for check in ("z", "r0"))
        if s.k + s.l <= small:  # one table holds s1 and s2
            secrets = 1
        return secrets + math.ceil(done.get("ct0", 0) / large)

    def coefficients(self, ending: Ending) -> float:
        done = self.multiplied(ending)
        whole = N * (done.get("z", 0) + done.get("r0", 0))
        if self.strategy.early_exit == "coefficient" and ending.outcome in ("z", "r0"):
            return whole - N + _mean_at_failure(np.arange(1, N + 1), ending)
        return whole

    def respond(self, ending: Ending) -> Counts:
        done = self.multiplied(ending)
        products = sum(done.values())
        counts: Counts = {"products": products, "coefficients": self.coefficients(ending)}
        if self.strategy.product in ("ntt", "auto"):
            counts |= {"ntt": 1, "pointwise": products, "inverse_ntt": products}
        elif self.strategy.product == "pspm-ntt":
            by_ntt = done.pop("ct0", 0)
            counts |= {"ntt": min(by_ntt, 1), "pointwise": by_ntt, "inverse_ntt": by_ntt}
            counts["table_passes"] = self.table_passes(done)
        elif self.strategy.product.startswith("pspm"):
            counts["table_passes"] = self.table_passes(done)
        return counts


class _StreamingCounter(_Counter):
    """Counts for the signers of csrc/lowmem, which generate A and y again at each use."""

    _PER_ENTRY = 5  # permutations for an entry of A

    def rows(self, count: int) -> Counts:
        """Rows of w = A y, for a signer that holds nothing from one row to the next."""
        entries = count * self.scheme.l
        keccak = entries * (self._PER_ENTRY + self.stream["keccak"])
        return {"keccak": keccak, "ntt": entries, "pointwise": entries, "inverse_ntt": count}

    def mask(self, ending: Ending) -> Counts:
        return {"mask_polynomials": ending.state.redrawn}

    def commit(self, ending: Ending) -> Counts:
        k, l = self.scheme.k, self.scheme.l
        if self.strategy.memory == "minimal":
            return self.rows(k)
        return self.rows(k) | {
            "keccak": l * (k * self._PER_ENTRY + self.stream["keccak"]),
            "ntt": l,
        }

    def respond(self, ending: Ending) -> Counts:
        done = self.multiplied(ending)
        rows = done.get("r0", 0)
        if self.strategy.memory == "minimal":  # a row that passes r0 meets c t0 at once
            counts, with_t0 = self.rows(rows), rows - (ending.outcome == "r0")
        else:
            counts, with_t0 = self.rows(0), self.scheme.k * ("ct0" in done)
        # z is formed a second time to be written out.
        masks = done.get("z", 0) + self.scheme.l * (ending.outcome == "accept")
        counts["keccak"] += masks * self.stream["keccak"]
        if self.strategy.early_exit == "coefficient" and ending.outcome == "z":
            blocks = np.ceil(self.scheme.z_bits * (np.arange(N) // 8 + 1) / _RATE)
            counts["keccak"] += _mean_at_failure(blocks, ending) - self.stream["keccak"]
        counts["products"] = masks + rows + with_t0
        counts["coefficients"] = self.coefficients(ending)
        return counts


def count(chain: Chain) -> Floats:
    """The operations, indexed by ending, stage and operation."""
    counter = _Counter(chain) if chain.strategy.memory == "full" else _StreamingCounter(chain)
    stages = (counter.mask, counter.commit, counter.challenge, counter.respond)
    counts = [[stage(ending) for stage in stages] for ending in chain.endings]
    return np.array([[[c.get(name, 0.0) for name in OPERATIONS] for c in row] for row in counts])

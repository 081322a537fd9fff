"""One signature, attempt by attempt, as the C core's loop made it."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from dilithium_lab.core.binding.native import ffi
from dilithium_lab.core.choices.configuration import Configuration
from dilithium_lab.core.choices.strategies import Strategy
from dilithium_lab.core.loop import driver, trace_values
from dilithium_lab.core.loop.batch import LiveBatch
from dilithium_lab.core.loop.record import ROW, Request
from dilithium_lab.core.loop.trace_values import Observed, Values
from dilithium_lab.core.primitives import kernels
from dilithium_lab.core.primitives.messages import Message
from dilithium_lab.core.sets.margins import margins
from dilithium_lab.core.sets.parameters import Parameters
from dilithium_lab.core.sets.strength import caveats
from dilithium_lab.results import style
from dilithium_lab.results.base import Rows, frame
from dilithium_lab.results.hints import Axes, DataFrame, Figure
from dilithium_lab.results.tables import Table, plain

_OPERATIONS = [n for n in ROW["counts"].names or () if n not in ("attempts", "rejected", "redrawn")]
_EXCESSES = {
    "z": "‖z‖∞ − (γ₁ − β − 1)",
    "r0": "‖r₀‖∞ − (γ₂ − β − 1)",
    "ct0": "‖c·t₀‖∞ − (γ₂ − 1)",
    "hint": "hints − ω",
}


class _Key:
    """The values of key generation, worked out when they are first wanted."""

    def __init__(self, scheme: Parameters, expanded: bytes, seed: bytes | None) -> None:
        self.scheme, self._expanded, self._seed = scheme, expanded, seed

    @cached_property
    def values(self) -> Values:
        return trace_values.of_keygen(self.scheme, self._expanded, self._seed)


def _number(name: str, doc: str) -> Any:
    return property(lambda attempt: attempt.values[name], doc=doc)


class Attempt:
    """One pass through the loop.

    `outcome` is "accept", or the first check that failed: "z", "r0", "ct0" or "hint". `nonces` has
    one for each polynomial of y, of which the first `redrawn` are new. `failed_polynomial` is the
    first that failed the z or r0 check. `counts` are the operations that the strategy spent.
    """

    def __init__(self, key: _Key, a: LiveBatch, n: int) -> None:
        self.outcome = str(a["outcome"][n])
        self.nonces: tuple[int, ...] = tuple(a["nonces"][n].tolist())
        self.redrawn = sum(a["_fresh"][n].tolist())
        failed = int(a["failed_polynomial"][n])
        self.failed_polynomial = None if failed < 0 else failed
        now, before = a["_counts"][n], a["_counts"][n - 1] if n else dict.fromkeys(_OPERATIONS, 0)
        self.counts = {name: int(now[name]) - int(before[name]) for name in _OPERATIONS}
        y, w0, w1, c = (a[name][n].copy() for name in ("y", "w0", "w1", "c"))
        self._key, self._seen = key, Observed(y, w0, w1, c, a["c_tilde"][n].tobytes())

    @property
    def accepted(self) -> bool:
        """Whether it passed all four checks."""
        return bool(self.outcome == "accept")

    @cached_property
    def values(self) -> Values:
        """Every intermediate value by name, centred, even those past a failed check."""
        derived = trace_values.of_attempt(self._key.scheme, self._key._expanded, self._seen)
        return {"kappa": self.nonces[0], **derived}

    norm_z = _number("norm_z", "The largest |z|, which must be below gamma1 - beta.")
    norm_r0 = _number("norm_r0", "The largest |r0|, which must be below gamma2 - beta.")
    norm_ct0 = _number("norm_ct0", "The largest |c t0|, which must be below gamma2.")
    hint_weight = _number("hint_weight", "The number of hints, which must be at most omega.")

    def __repr__(self) -> str:
        return f"<Attempt with nonces {self.nonces}: {self.outcome}>"


class Trace(Rows[Attempt]):
    """The attempts of one signature, and the values around them. It gives away the private key.

    In round 2, c_tilde is the 40-byte encoding of c, and verification ends with c_prime. The
    trace of a streaming signer comes from the full-memory loop: it has the same values and
    signature, but that loop's counts.
    """

    def __init__(
        self, config: Configuration, key: _Key, message: Message, rnd: bytes | None
    ) -> None:
        self.scheme: Any = config.scheme  # a dl.Scheme, which is defined above this module
        self.strategy, self.backend, self._key = config.strategy, config.backend, key
        signature = ffi.new("uint8_t[]", self.scheme.signature_bytes)
        (a,) = driver.recorded(Request.of_one(config, key._expanded, message, rnd), signature)
        self.signature, self._seeds = bytes(signature), _seeds(self.scheme, message, rnd, a)
        self._attempts = [Attempt(key, a, n) for n in range(len(a))]

    @property
    def _items(self) -> list[Attempt]:
        return self._attempts

    @property
    def keygen(self) -> Values:
        """The values of key generation. Those of the seed need a key that has it."""
        return self._key.values

    @cached_property
    def setup(self) -> Values:
        """The values of signing that come before the loop."""
        hats = {f"{name}_hat": kernels.ntt(self.keygen[name]) for name in ("s1", "s2", "t0")}
        return trace_values.in_form(hats | self._seeds)

    @cached_property
    def verification(self) -> Values:
        """The values of verifying the signature."""
        pk, mu, c = self.keygen["pk"], self._seeds["mu"], self[-1]._seen.c
        return trace_values.of_verification(self.scheme, pk, self.signature, mu, c)

    def _sections(self) -> Iterator[tuple[str, Values]]:
        yield "keygen", self.keygen
        yield "setup", self.setup
        for index, attempt in enumerate(self):
            yield f"attempt{index}", attempt.values | {"outcome": attempt.outcome}
        yield "output", {"signature": self.signature}
        yield "verification", self.verification

    def values(self, form: str = "centred") -> Values:
        """Every value in the order in which it arises, named as in "keygen.s1" or "attempt0.y".

        `form` is "centred", or "mod-q" for coefficients in [0, q).
        """
        return {
            f"{section}.{name}": value
            for section, values in self._sections()
            for name, value in trace_values.in_form(values, form).items()
        }

    def to_dict(self, form: str = "centred") -> dict[str, Any]:
        """Every value in JSON's types, as `dl.save_trace` writes it. It holds the private key."""
        document: dict[str, Any] = {
            "format": "dilithium-lab trace",
            "version": 1,
            "scheme": self.scheme.name,
            "strategy": self.strategy.name,
            "backend": self.backend,
            "form": trace_values.chosen_form(form),
        }
        for section, values in self._sections():
            shown = plain(trace_values.in_form(values, form))
            if section.startswith("attempt"):
                attempts = document.setdefault("attempts", [])
                attempts.append({"nonces": list(self[len(attempts)].nonces), **shown})
            else:
                document |= shown if section == "output" else {section: shown}
        return document | ({"caveats": said} if (said := self._caveats()) else {})

    def _rows(self) -> list[dict[str, Any]]:
        names = ("outcome", "nonces", "norm_z", "norm_r0", "norm_ct0", "hint_weight")
        return [
            {"attempt": index} | {name: getattr(attempt, name) for name in names}
            for index, attempt in enumerate(self)
        ]

    def to_frame(self) -> DataFrame:
        """A row for each attempt: its outcome, nonces, norms and operations."""
        return frame([row | a.counts for row, a in zip(self._rows(), self, strict=True)])

    def _draw(self, main: Axes | None) -> Figure:
        """How far each attempt was from the bound of each check."""
        found = [margins(self.scheme, attempt.values) for attempt in self]
        fig, axes = style.figure(2, 2, height=4.2, sharex=True, main=main)
        for index, (ax, (check, name)) in enumerate(zip(axes, _EXCESSES.items(), strict=True)):
            over = np.array([each[check].excess for each in found])
            ax.axhline(0, color=style.GREY, linewidth=0.9, label="the most that passes")
            for series, (label, chosen) in enumerate([("passes", over <= 0), ("fails", over > 0)]):
                ax.plot(np.flatnonzero(chosen), over[chosen], label=label, **style.points(series))
            ax.locator_params("x", integer=True, min_n_ticks=1)
            style.label(ax, "attempt" if index >= 2 or ax is main else "", name)
        return style.finish(fig, self._caption())

    def _tables(self) -> dict[str, Table]:
        return {"attempts": Table(self._rows())}

    def _remarks(self) -> list[str]:
        s = self.scheme
        return [
            f"An attempt passes with norm_z < {s.gamma1 - s.beta}, norm_r0 < {s.gamma2 - s.beta}, "
            f"norm_ct0 < {s.gamma2} and hint_weight <= {s.omega}."
        ]

    def _caveats(self) -> list[str]:
        name, kind = self.strategy.name, self.strategy.kind
        own = [] if kind == "standard" else [f"Not the standard's values: {name} is {kind}."]
        return [*caveats(self.scheme), *own]

    def _caption(self) -> str:
        attempts = "1 attempt" if len(self) == 1 else f"{len(self)} attempts"
        return f"{self.scheme.name} on {self.backend}: {attempts}"


def observable(strategy: Strategy) -> Strategy:
    """The streaming signers show nothing, so the full-memory loop stands in, with their bytes."""
    if strategy.memory == "full":
        return strategy
    return Strategy(order=strategy.order, nonce=strategy.nonce, mask=strategy.mask)


def _seeds(scheme: Parameters, message: Message, rnd: bytes | None, a: LiveBatch) -> Values:
    length = scheme.mu_bytes
    seeds = {
        "M_prime": None if message.prefix is None else message.prefix + message.data,
        "mu": a["_mu"][0, :length].tobytes(),
        "rnd": rnd or (bytes(32) if scheme.generation in ("fips204", "ipd") else None),
        "rho_double_prime": a["_seed"][0, :length].tobytes(),
    }
    return {name: value for name, value in seeds.items() if value is not None}


def record(
    config: Configuration, expanded: bytes, seed: bytes | None, message: Message, rnd: bytes | None
) -> Trace:
    """Sign `message` and keep every attempt."""
    if config.streams:
        cap = config.c.strategy.max_attempts or None
        config = Configuration(config.scheme, observable(config.strategy), "ref", max_attempts=cap)
    return Trace(config, _Key(config.scheme, expanded, seed), message, rnd)

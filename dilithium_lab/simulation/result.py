"""What `dl.simulate` returns: estimates, tables and a plot, all from one tally."""

import functools
import math
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import numpy as np

from dilithium_lab import theory
from dilithium_lab._checks import whole_number
from dilithium_lab._names import choose
from dilithium_lab.core.choices import rules
from dilithium_lab.core.operations.keys import PrivateKey
from dilithium_lab.results import statistics, style
from dilithium_lab.results.base import frame
from dilithium_lab.results.hints import Axes, DataFrame, Figure
from dilithium_lab.results.statistics import Estimate
from dilithium_lab.results.tables import Table, plain
from dilithium_lab.simulation.tallies import Counts, Tally, by_backend
from dilithium_lab.simulation.workload import Workload
from dilithium_lab.theory.counts import OPERATIONS
from dilithium_lab.theory.hardness import SchemeResult
from dilithium_lab.theory.sizes import key_expansion

Rows = list[dict[str, Any]]
_MEASURED = "measured, 95% interval"
_MOST_POINTS = 40
_QUANTILES = (0.5, 0.9, 0.95, 0.99, 0.999, 1)
_VERIFIED = 256  # signatures of a built-in strategy, or fewer if they take this many attempts:
_VERIFIED_ATTEMPTS = 5000
SCENARIO_NOTES = {
    1: "; scenario 1, so with the modelled operations of key expansion",
    2: "",
    3: "; scenario 3, so without the modelled operations of the pool",
}
_OF_CHECKS = ("inverse_ntt", "pointwise", "products", "coefficients")
_HEADLINES = ("attempts", "p_z", "p_r0", "hint_rejection", *OPERATIONS, "redrawn_per_attempt")


def _frame(rows: Iterable[dict[str, Any]], index: str | None = None) -> DataFrame:
    """Rows with one estimate each, whose interval goes into the columns `low` and `high`."""
    return frame(Table(rows).columns, index).rename(columns=lambda name: name.removeprefix("95% "))


def _in_scenario(workload: Workload, sums: dict[str, Counts]) -> dict[str, Any]:
    """The loop's counters that the scenario changes."""
    if workload.scenario == 1:
        each = key_expansion(workload.scheme, workload.strategy)
        return {name: sums[name] + count * sums["signatures"] for name, count in each.items()}
    if workload.scenario == 2:
        return {}
    # Fresh attempts all spend the same on the commitment and on the challenge.
    model = theory.loop(workload.scheme, workload.strategy)

    def spent(stage: str, name: str) -> Counts:
        return round(model.stage_operations[stage][name] / model.mean_attempts) * sums["attempts"]

    hashing = {
        name: spent("challenge", name) for name in ("mask_polynomials", "keccak", "aes_blocks")
    }
    return hashing | {n: sums[n] - spent("commit", n) for n in ("ntt", "inverse_ntt", "pointwise")}


class Simulation(SchemeResult):
    """Measured counts of the signing loop.

    Intervals in the tables are 95%. They are for the mean over all keys, so they include the
    spread between keys; with `keys=1` they are for that key.

    The quantities of `estimate` and `to_frame` are those that docs/simulation.md lists, and:

      share_accept, share_z, ...   outcomes as shares of all attempts
      table_passes                 PSPM tables that were summed
      redrawn_per_attempt          the mean number of mask polynomials that an attempt draws
      share_redrawn_J              the share of attempts that draw J of them
      lifetime_J                   the attempts that one draw of y[J] serves

    If several back ends took part, `backend` joins their names with "+".

    A variant's operations are those of `reference` on the same masks, with kept polynomials cached.
    Those that are unknown are NaN: the hashing, with its own `mask`; and the work of the checks,
    once its own `accept` has given a verdict that is not the standard's.
    """

    def __init__(self, workload: Workload, tally: Tally) -> None:
        self._workload, self._tally = workload, tally
        self.scheme, self.strategy = workload.scheme, workload.rule
        self.seed = workload.seed
        self.signatures = int(tally["signatures"].sum())
        self.keys = int(np.count_nonzero(tally["by_key"][:, 0]))
        self.backend = "+".join(by_backend(tally))
        self._used = tally["signatures"] > 0
        if workload.has_own_key:  # which a pickle will not have
            _ = self._validity

    @property
    def kind(self) -> str:
        """That of the strategy on this scheme. A variant's is "unknown"."""
        return self._workload.kind

    @property
    def valid(self) -> float:
        """The share of accepted signatures that verify. `estimate("valid")` has its interval.

        Every signature of a variant is verified. Those of a built-in strategy are only counted, so
        up to 256 of them are made again and verified, and the interval is for that many.
        """
        verified, made = self._validity
        return int(verified.sum()) / int(made.sum())

    @functools.cached_property
    def _validity(self) -> tuple[Counts, Counts]:
        """The signatures that verify and those that were tried, by group."""
        if "valid" in self._tally:
            return self._tally["valid"][self._used], self._sums["signatures"]
        count = min(self.signatures, _VERIFIED, math.ceil(_VERIFIED_ATTEMPTS / self.mean_attempts))
        verified = np.zeros(count, np.int64)
        for index in range(count):
            key, message = self.key(index), self.message(index)
            signer = key.signer(self._workload.strategy, experimental=True)
            signature = signer.sign(message, deterministic=True)
            verified[index] = key.public_key().verify_many([signature], [message], threads=1)[0]
        return verified, np.ones(count, np.int64)

    @property
    def _checks(self) -> tuple[str, ...]:
        variant = self._workload.variant
        return (*rules.CHECKS, "other") if variant and variant.accept else rules.CHECKS

    @property
    def _unknown(self) -> dict[str, str]:
        """The operations that a variant leaves open, each with a sentence that says why."""
        variant, reasons = self._workload.variant, {}
        if variant and variant.mask:
            stream = "aes_blocks" if self.scheme.aes else "keccak"
            reasons[stream] = f"Left empty: {stream}, as the cost of the variant's mask is unknown."
        if variant and variant.accept and np.sum(self._tally.get("agreed", 0)) < self.signatures:
            why = f"Left empty: {', '.join(_OF_CHECKS)}, as the variant has checks of its own."
            reasons |= dict.fromkeys(_OF_CHECKS, why)
        return reasons

    def _caveats(self) -> list[str]:
        return [*super()._caveats(), *dict.fromkeys(self._unknown.values())]

    @property
    def scenario(self) -> int:
        """Which operations are counted: see `dl.simulate`."""
        return self._workload.scenario

    def key(self, index: int) -> PrivateKey:
        """The key of signature `index`."""
        return self._workload.key(whole_number(index, "index", 0) % self._workload.keys)

    def message(self, index: int) -> bytes:
        """The message of signature `index`."""
        return self._workload.message(whole_number(index, "index", 0, 2**64 - 1))

    @functools.cached_property
    def _sums(self) -> dict[str, Counts]:
        """Each counter, by group."""
        sums = {name: self._tally[name] for name in ("signatures", "attempts", *OPERATIONS)}
        sums |= {f"rejected_{c}": self._tally["rejected"][:, n] for n, c in enumerate(rules.CHECKS)}
        if "other" in self._checks:
            named = self._tally["rejected"].sum(axis=1)
            sums["rejected_other"] = sums["attempts"] - sums["signatures"] - named
        sums |= _in_scenario(self._workload, sums)
        return {name: column[self._used] for name, column in sums.items()}

    @functools.cached_property
    def _means(self) -> dict[str, tuple[Counts, Counts]]:
        """The quantities that are means, as a numerator and a denominator for each group."""
        sums = dict(self._sums)
        signatures, attempts = sums.pop("signatures"), sums["attempts"]
        means = {name: (column, signatures) for name, column in sums.items()}
        means["redrawn_per_attempt"] = self._tally["mask_polynomials"][self._used], attempts
        # Under a nonce policy, an attempt that draws over j polynomials replaces y[j].
        heads = np.cumsum(self._tally["redrawn"][:, ::-1], axis=1)[:, ::-1]
        for j, drawn in enumerate(self._tally.get("drawn", heads)[self._used].T):
            means[f"lifetime_{j}"] = attempts, drawn
        return means

    @functools.cached_property
    def _shares(self) -> dict[str, tuple[Counts, Counts]]:
        """The quantities that are probabilities, as events and trials for each group."""
        attempts = reached = self._sums["attempts"]
        ended = {check: self._sums[f"rejected_{check}"] for check in self._checks}
        shares = {"share_accept": (self._sums["signatures"], attempts)}
        shares |= {f"share_{check}": (count, attempts) for check, count in ended.items()}
        for check in rules.CHECKS_BY_ORDER[self._workload.resolved.order or "z"]:
            if check == "hint":
                shares["hint_rejection"] = ended[check], reached
            elif check != "ct0":
                shares[f"p_{check}"] = reached - ended[check], reached
            reached = reached - ended[check]
        for j, column in enumerate(self._tally["redrawn"][self._used].T):
            shares[f"share_redrawn_{j + 1}"] = column, attempts
        return shares | ({"valid": self._validity} if self._workload.variant else {})

    def estimate(self, quantity: str, confidence: float = 0.95) -> Estimate:
        """A quantity of `to_frame`, or "valid", as (value, low, high, standard error)."""
        name = choose(quantity, [*self._means, *self._shares, "valid"], "quantity")
        if name in self._unknown:
            return Estimate(math.nan)
        if name not in self._means:
            return statistics.proportion(*(self._shares.get(name) or self._validity), confidence)
        estimate = statistics.of_counts(*self._means[name], confidence)
        if estimate.error == 0 and self._is_fixed(name, estimate.value):
            return estimate._replace(low=estimate.value, high=estimate.value)
        return estimate

    def _is_fixed(self, name: str, value: float) -> bool:
        """Whether the strategy leaves this mean no room to vary, which no sample could show."""
        if name in OPERATIONS:
            return value == 0  # Each is done for every signature, or never.
        fresh = not self._workload.variant and self._workload.resolved.nonce == "fresh"
        return fresh and name.startswith(("lifetime_", "redrawn_per_"))

    def ratio(
        self, above: Iterable[str] | str, below: Iterable[str] | str, confidence: float = 0.95
    ) -> Estimate:
        """One sum of counters over another, such as "products" over "attempts".

        The counters are "signatures", "attempts", "rejected_z" and its like, and the operations.
        """
        sides = [
            [choose(name, self._sums, "counter") for name in ([n] if isinstance(n, str) else n)]
            for n in (above, below)
        ]
        if self._unknown.keys() & {*sides[0], *sides[1]}:
            return Estimate(math.nan)
        zero = np.zeros_like(self._sums["attempts"])
        top, bottom = (sum((self._sums[name] for name in side), zero) for side in sides)
        return statistics.of_counts(top, bottom, confidence)

    @property
    def mean_attempts(self) -> float:
        """Attempts per signature."""
        return int(self._sums["attempts"].sum()) / self.signatures

    def cdf(self, attempts: int, confidence: float = 0.95) -> Estimate:
        """The share of signatures that took at most that many attempts.

        Beyond 128 attempts, the interval treats signatures as independent.
        """
        attempts = whole_number(attempts, "attempts", 0)
        runs, short_runs = self._tally["runs"], self._tally["short_runs"]
        if min(attempts, len(runs)) > short_runs.shape[1]:  # not kept group by group
            share = int(runs[:attempts].sum()) / self.signatures
            return statistics.binomial(share, self.signatures, confidence)
        within = short_runs[self._used, :attempts].sum(axis=1)
        return statistics.proportion(within, self._sums["signatures"], confidence)

    def quantile(self, share: float) -> int:
        """The fewest attempts within which that share of the signatures were made."""
        if not 0 <= share <= 1:
            raise ValueError(f"share must be from 0 to 1, as 0.99 is; got {share}")
        needed = max(1, math.ceil(Fraction(str(share)) * self.signatures))
        return int(np.searchsorted(np.cumsum(self._tally["runs"]), needed)) + 1

    @property
    def attempts(self) -> DataFrame:
        """How many signatures took each number of attempts, and the share that took no more."""
        runs = enumerate(self._tally["runs"].tolist(), start=1)
        return _frame({"attempts": n, "signatures": count, "cdf": self.cdf(n)} for n, count in runs)

    @property
    def operations(self) -> DataFrame:
        """Mean operations per signature: in scenario 2, those of the loop alone."""
        rows = ({"operation": name, "mean": self.estimate(name)} for name in OPERATIONS)
        return _frame(rows, "operation")

    @property
    def outcomes(self) -> DataFrame:
        """How the attempts ended."""
        return _frame(self._outcome_rows(), "outcome")

    @property
    def redrawn(self) -> DataFrame:
        """The attempts by how many mask polynomials they drew."""
        return _frame(self._redrawn_rows(), "polynomials")

    @property
    def lifetimes(self) -> DataFrame:
        """The mean number of attempts that each polynomial of the mask serves."""
        return _frame(self._lifetime_rows(), "polynomial")

    def _outcome_rows(self) -> Rows:
        return self._attempts_by("outcome", ("accept", *self._checks), "share_")

    def _redrawn_rows(self) -> Rows:
        return self._attempts_by("polynomials", range(1, self.scheme.l + 1), "share_redrawn_")

    def _attempts_by(self, index: str, values: Iterable[object], prefix: str) -> Rows:
        return [
            {
                index: value,
                "attempts": int(self._shares[f"{prefix}{value}"][0].sum()),
                "share": self.estimate(f"{prefix}{value}"),
            }
            for value in values
        ]

    def _lifetime_rows(self) -> Rows:
        polynomials = range(self.scheme.l)
        return [{"polynomial": j, "mean": self.estimate(f"lifetime_{j}")} for j in polynomials]

    @property
    def by_key(self) -> DataFrame:
        """The signatures and mean attempts of each key."""
        numbers = np.flatnonzero(self._tally["by_key"][:, 0])
        signatures, attempts = self._tally["by_key"][numbers].T
        columns = {"key": numbers, "signatures": signatures, "mean_attempts": attempts / signatures}
        return frame(columns, "key")

    def _estimates(self, confidence: float = 0.95) -> dict[str, Estimate]:
        return {name: self.estimate(name, confidence) for name in (*self._means, *self._shares)}

    def to_frame(self, confidence: float = 0.95) -> DataFrame:
        """Every quantity, with its interval and standard error."""
        estimates = self._estimates(confidence).items()
        return frame(({"quantity": name, **e._asdict()} for name, e in estimates), "quantity")

    def _data(self) -> dict[str, Any]:
        estimates = self._estimates()
        runs = enumerate(self._tally["runs"].tolist(), start=1)
        return {
            "scheme": self.scheme.name,
            "strategy": self.strategy.name,
            "kind": self.kind,
            "scenario": self.scenario,
            "signatures": self.signatures,
            "keys": self.keys,
            "seed": self.seed,
            "backend": self.backend,
            "mean_attempts": self.mean_attempts,
            "attempts": {n: count for n, count in runs if count},
            "operations": plain({name: estimates[name].value for name in OPERATIONS}),
            "outcomes": {
                name: int(self._shares[f"share_{name}"][0].sum())
                for name in ("accept", *self._checks)
            },
            "valid": self.valid,
            "verified": int(self._validity[1].sum()),
            "estimates": plain({name: e._asdict() for name, e in estimates.items()}),
        }

    def _draw(self, main: Axes | None) -> Figure:
        """The distribution of attempts, the outcomes and mask lifetimes, beside any model's."""
        work = self._workload
        modelled = not work.variant and work.resolved.order in rules.STANDARD_ORDERS
        model = theory.loop(self.scheme, work.strategy) if modelled else None
        fig, (tail, outcomes, lifetimes) = style.figure(1, 3, width_ratios=(3, 2.2, 2), main=main)
        _tail(tail, self.attempts, model)
        shares = [n / model.mean_attempts for n in (1, *model.rejections.values())] if model else []
        _beside_model(outcomes, self.outcomes, "share", shares)
        style.label(outcomes, "outcome", "share of attempts", "Outcomes")
        _beside_model(lifetimes, self.lifetimes, "mean", model.lifetimes if model else [])
        lifetimes.set_ylim(0, 1.1 * lifetimes.get_ylim()[1])
        style.label(lifetimes, "polynomial of y", "attempts served by one draw", "Mask lifetimes")
        title = f"{self.scheme.name}, {self.strategy.name}: {self.signatures:,} signatures"
        return style.finish(fig, title)

    def _caption(self) -> str:
        one = "your key" if self._workload.has_own_key else "one key"
        keys = f"{self.keys:,} keys" if self.keys > 1 else one
        return (
            f"{self.scheme.name}, {self.strategy.name} ({self.kind}): measured "
            f"over {self.signatures:,} signatures, {keys}, seed {self.seed}, on {self.backend}"
            + SCENARIO_NOTES[self.scenario]
        )

    def _tables(self) -> dict[str, Table]:
        names = [_HEADLINES[0], *["valid"] * bool(self._workload.variant), *_HEADLINES[1:]]
        estimates = {name: self.estimate(name) for name in names}
        done = {name: e for name, e in estimates.items() if e.value or name not in OPERATIONS}
        quantiles = ({"signatures": f"{p:.1%}", "attempts": self.quantile(p)} for p in _QUANTILES)
        tables = {
            "summary": Table({"quantity": name, "value": e} for name, e in done.items()),
            "outcomes": Table(self._outcome_rows(), "Outcomes of the attempts"),
            "quantiles": Table(quantiles, "Attempts that suffice"),
        }
        if self._tally["redrawn"][:, :-1].any():
            tables["lifetimes"] = Table(
                self._lifetime_rows(), "Attempts that a mask polynomial serves"
            )
            tables["redrawn"] = Table(self._redrawn_rows(), "Mask polynomials drawn by an attempt")
        return tables

    def _records(self) -> Table:
        about = {"scheme": self.scheme.name, "strategy": self.strategy.name}
        run = {name: getattr(self, name) for name in ("signatures", "keys", "seed", "backend")}
        estimates = self._estimates().items()
        rows = ({"quantity": name, **e._asdict(), "kind": self.kind} for name, e in estimates)
        return Table(about | run | row for row in rows)


def _tail(ax: Axes, table: DataFrame, model: theory.LoopModel | None) -> None:
    steps = np.arange(1, len(table) + 1)
    if model:
        ax.plot(steps, model.sf(steps), label="model, over all keys", **style.line(1))
    seen = table[table["cdf"] < 1].iloc[:: len(table) // _MOST_POINTS + 1]
    beyond = 1 - seen["cdf"]
    bars = style.reach(seen, "cdf")[::-1]
    ax.errorbar(seen["attempts"], beyond, bars, label=_MEASURED, **style.points(0))
    ax.set_yscale("log")
    ax.locator_params("x", nbins=6, integer=True)
    style.label(ax, "attempts n", "share of signatures that need more", "Attempts")


def _beside_model(ax: Axes, table: DataFrame, column: str, modelled: list[float]) -> None:
    places = np.arange(len(table))
    at = places[: len(modelled)]
    ax.hlines(modelled, at - 0.35, at + 0.35, color=style.line(1)["color"], linewidth=1.3)
    bars = style.reach(table, column)
    ax.errorbar(places, table[column], bars, **style.points(0))
    ax.set_xticks(places, [str(name) for name in table.index])

"""What the conformance checks share: how answers are computed, compared and reported."""

from dataclasses import dataclass
from typing import Any

from dilithium_lab.core.choices.configuration import Configuration
from dilithium_lab.core.choices.strategies import Strategy, as_strategy
from dilithium_lab.core.operations import schemes
from dilithium_lab.core.operations.keys import PrivateKey, Signer
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.formats import byte_order
from dilithium_lab.results.base import Listing
from dilithium_lab.results.tables import Table

_SHOWN = 20


@dataclass(frozen=True)
class Engine:
    """A back end, and a strategy that gives the standard's bytes."""

    strategy: Strategy
    backend: str

    @classmethod
    def of(cls, strategy: Strategy | str | None = None, backend: str | None = None) -> "Engine":
        """The engine for these names. The defaults are `fastest` and the best back end."""
        strategy = as_strategy(strategy)
        if strategy.kind != "standard":
            raise ValueError(
                f"{strategy.name} is {strategy.kind}: only a standard strategy gives known answers"
            )
        # Some strategies are portable code, and a result must name the back end that really ran.
        return cls(strategy, Configuration(schemes.scheme("ML-DSA-44"), strategy, backend).backend)

    def keygen(self, scheme: Scheme, seed: bytes) -> PrivateKey:
        """The key of that seed."""
        return scheme.keygen(seed, backend=self.backend, strategy=self.strategy)

    def signer(self, key: PrivateKey) -> Signer:
        """The key under this strategy. It is a test key, so its set may be one that leaks."""
        return key.signer(self.strategy, experimental=True)


def difference(given: bytes | int, right: bytes | int) -> str:
    """Where a file's value leaves the computed one. Bytes are not shown: they may be a key.

    >>> difference(b"abXd", b"abcd")
    'differs from byte 2 on, in 1 of 4 bytes'
    """
    if isinstance(given, int) or isinstance(right, int):
        return f"is {str(given).lower()}, and should be {str(right).lower()}"
    if order := byte_order.recognise(right, given):
        return f"is right but for its {order}"
    if len(given) != len(right):
        return f"has {len(given)} bytes, and should have {len(right)}"
    first = next(i for i in range(len(given)) if given[i] != right[i])
    wrong = sum(a != b for a, b in zip(given, right, strict=True))
    return f"differs from byte {first} on, in {wrong} of {len(right)} bytes"


def report(summary: dict[str, Any], failures: list[dict[str, Any]]) -> Listing:
    """JSON has every failure, the table the first few, and the one row of CSV the first."""
    more = len(failures) - _SHOWN
    return Listing(
        "The file's answers, against ours",
        {"summary": Table.of_facts(summary), "failures": Table(failures[:_SHOWN])},
        data={**summary, "failures": failures},
        records=[summary | ({"first_failure": failures[0]} if failures else {})],
        remarks=[f"and {more} more; --format json lists them all"] * (more > 0),
    )

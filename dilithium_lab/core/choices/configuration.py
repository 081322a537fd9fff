"""A scheme, a strategy and a back end, in the form that the C core takes."""

from typing import Any

from dilithium_lab._checks import flag, whole_number
from dilithium_lab.core.binding.backends import choose_backend, kernel_table
from dilithium_lab.core.binding.native import address_of, ffi, lib
from dilithium_lab.core.choices import scenarios
from dilithium_lab.core.choices.combinations import resolve
from dilithium_lab.core.choices.strategies import CHOICES, Strategy, as_strategy
from dilithium_lab.core.sets.beta import kind_on
from dilithium_lab.core.sets.parameters import Parameters, c_params


class Configuration:
    """Checked and immutable. `c` is the dl_config.

    `strategy` is `given` with its order filled in. `backend` is the one that really runs: the plain
    build and the streaming strategies are portable code.
    """

    def __init__(
        self,
        scheme: Parameters,
        strategy: Strategy | str | None = None,
        backend: str | None = None,
        max_attempts: int | None = None,
        *,
        scenario: int = 2,
        packed: bool = False,
    ) -> None:
        self.scheme = scheme
        self.given = as_strategy(strategy)
        self.scenario, self.packed = scenarios.checked(scenario, self.given), flag(packed, "packed")
        if self.packed and self.scenario == 1:
            raise ValueError("scenario 1 keeps no expanded key, so there is nothing to pack")
        self.strategy = resolve(self.given, scheme)
        self.backend = choose_backend(backend)
        self.streams = self.strategy.memory != "full"
        plain = self.strategy.build == "plain"
        if self.streams and self.packed:
            raise ValueError("a streaming strategy never expands the key, so it cannot pack it")

        chosen: dict[str, Any] = {
            field: choices.index(getattr(self.strategy, field))
            for field, choices in CHOICES.items()
            if field != "build"
        }
        chosen["packed"] = self.packed
        if max_attempts is not None:
            cap = whole_number(max_attempts, "max_attempts", 1)
            chosen["max_attempts"] = min(cap, lib.DL_MASK_NONCES)
        if mask := self.strategy.mask:
            chosen["edge_weights"] = ffi.new("uint32_t[]", mask._thresholds(scheme))
        kernels = (
            lib.dl_backend_kernels(lib.DL_BACKEND_REF_PLAIN)
            if plain
            else kernel_table(self.backend)
        )
        if plain or self.streams:  # A streaming simulation uses the table only to draw A.
            self.backend = "ref"
        fields = {"params": c_params(scheme)[0], "strategy": chosen, "kernels": kernels}
        self.c = c = ffi.new("dl_config *", fields | {"online": self.scenario == 1})

        # Read on every call, where a field of the scheme or of a C struct would cost more.
        self.address = address_of(c)
        self.seed_bytes = scheme.seed_bytes
        self.public_key_bytes = scheme.public_key_bytes
        self.private_key_bytes = scheme.private_key_bytes
        self.signature_bytes = scheme.signature_bytes
        self.rnd_bytes = int(c.params.rnd_bytes)
        self.leaks = kind_on(scheme, "standard") == "biased"
        self.empty_prefix = b"\0\0" if scheme.generation == "fips204" else b""

    @property
    def key_bytes(self) -> int:
        """The memory of the expanded key. A streaming strategy has none."""
        return int(lib.dl_footprint_key(self.c))

    @property
    def workspace_bytes(self) -> int:
        """The memory of one signature's workspace. The stack is not included."""
        return int(lib.dl_footprint_workspace(self.c))

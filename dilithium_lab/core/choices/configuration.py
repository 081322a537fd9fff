"""A scheme, a strategy and a back end, in the form that the C core takes."""

from typing import Any

from dilithium_lab._checks import whole_number
from dilithium_lab._names import choose
from dilithium_lab.core import _calls
from dilithium_lab.core.binding.backends import choose_backend, kernel_table
from dilithium_lab.core.binding.native import address_of, ffi, lib, pointer_to
from dilithium_lab.core.choices.combinations import resolve
from dilithium_lab.core.choices.strategies import CHOICES, Strategy, as_strategy
from dilithium_lab.core.sets.beta import kind_on
from dilithium_lab.core.sets.parameters import Parameters, c_params

EXPANSIONS = ("cached", "packed", "online")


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
        *,
        expansion: str = "cached",
        max_attempts: int | None = None,
    ) -> None:
        self.scheme = scheme
        self.given = as_strategy(strategy)
        self.strategy = resolve(self.given, scheme)
        self.backend = choose_backend(backend)
        self.expansion = choose(expansion, EXPANSIONS, "expansion")
        self.streams = self.strategy.memory != "full"
        plain = self.strategy.build == "plain"
        if self.streams and self.expansion == "packed":
            raise ValueError("a streaming strategy never expands the key, so it cannot pack it")

        chosen: dict[str, Any] = {
            field: choices.index(getattr(self.strategy, field))
            for field, choices in CHOICES.items()
            if field != "build"
        }
        chosen["packed"] = self.expansion == "packed"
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
        self.c = c = ffi.new("dl_config *", fields | {"online": self.expansion == "online"})

        # Read on every call, where a field of the scheme or of a C struct would cost more.
        self.address = address_of(c)
        self.seed_bytes = scheme.seed_bytes
        self.public_key_bytes = scheme.public_key_bytes
        self.private_key_bytes = scheme.private_key_bytes
        self.signature_bytes = scheme.signature_bytes
        self.rnd_bytes = int(c.params.rnd_bytes)
        self.leaks = kind_on(scheme, "standard") == "biased"
        self.empty_prefix = b"\0\0" if scheme.generation == "fips204" else b""

    def private_handle(self, expanded: bytes) -> Any:
        """A dl_key, wiped and freed with the result. `expanded` must have been checked."""
        return pointer_to(_calls.new_key(self.address, expanded, True))

    def public_handle(self, raw: bytes) -> Any:
        """A dl_key, freed with the result. `raw` must have the right length."""
        return pointer_to(_calls.new_key(self.address, raw, False))

"""What the memory maps and the Cortex-M firmware need to know of the C core."""

from typing import Any, NamedTuple

from dilithium_lab.core.binding.errors import failure, succeed
from dilithium_lab.core.binding.native import address_of, ffi, lib
from dilithium_lab.core.choices.configuration import Configuration
from dilithium_lab.core.operations.keys import Signer
from dilithium_lab.core.sets.parameters import Parameters, c_params

_SPACES = {
    "keygen": lib.DL_SPACE_KEYGEN,
    "low": lib.DL_SPACE_LOW,
    "minimal": lib.DL_SPACE_MINIMAL,
    "verify": lib.DL_SPACE_VERIFY,
}


class Slot(NamedTuple):
    """A field of a streaming workspace."""

    offset: int
    bytes: int


def workspace_bytes(scheme: Parameters, space: str) -> int:
    """The size of a streaming workspace: "keygen", "verify", or "low" or "minimal" signing."""
    return int(lib.dl_streaming_bytes(_SPACES[space], c_params(scheme)))


def workspace_slots(scheme: Parameters, space: str) -> dict[str, Slot]:
    """The fields of that workspace, by their names in csrc/lowmem/workspaces.h."""
    slots = ffi.new("dl_slot[]", lib.DL_MOST_SLOTS)
    count = lib.dl_streaming_slots(slots, _SPACES[space], c_params(scheme))
    return {ffi.string(s.name).decode(): Slot(s.offset, s.bytes) for s in slots[0:count]}


def matrix_bytes(scheme: Parameters) -> int:
    """The size of `stored_matrix`."""
    return int(lib.dl_streaming_matrix(ffi.NULL, ffi.NULL, c_params(scheme)))


def stored_matrix(scheme: Parameters, public_key: bytes) -> bytes:
    """All of A, as dl_lowmem_expand_matrix stores it."""
    out = ffi.new("uint8_t[]", matrix_bytes(scheme))
    if not lib.dl_streaming_matrix(out, public_key, c_params(scheme)):
        raise failure(lib.DL_BAD_PARAMETERS)
    return bytes(out)


def _numbers(struct: Any) -> dict[str, int]:
    fields = ffi.typeof(struct).fields
    return {name: getattr(struct, name) for name, f in fields if f.type.kind == "primitive"}


def fields_of(config: Configuration) -> tuple[dict[str, int], dict[str, int], list[int]]:
    """The numbers in the dl_params and in the dl_strategy, and any edge weights."""
    weights = config.c.strategy.edge_weights
    listed = list(weights[0 : config.scheme.beta + 1]) if weights else []
    return _numbers(config.c.params), _numbers(config.c.strategy), listed


def sign_from_seeded_pool(
    signer: Signer, entries: int, seed: bytes, messages: list[bytes]
) -> list[bytes] | None:
    """Signatures from a pool with a known seed, or None if it ran out. They give away the key."""
    config = signer._config
    memory = ffi.new("uint8_t[]", entries * lib.dl_pool_entry_bytes(c_params(config.scheme), 0))
    pool = ffi.new("dl_pool *", {"entries": memory})
    succeed(lib.dl_key_fill_pool(signer._key(), pool, entries, seed))
    rnd = seed[: config.rnd_bytes]
    signatures = [
        signer._sign(config.empty_prefix, data, False, rnd, address_of(pool)) for data in messages
    ]
    return None if pool.misses else signatures

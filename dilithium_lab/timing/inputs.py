"""The keys, messages and signatures that every contender in a benchmark is given."""

import hashlib
from functools import lru_cache

from dilithium_lab.core.operations.keys import PrivateKey
from dilithium_lab.core.operations.schemes import Scheme
from dilithium_lab.core.probes.stopwatch import MESSAGE_BYTES


def messages_for(seed: int, round_: int, count: int) -> bytes:
    """`count` distinct messages, end to end. A smaller count gives the first of them."""
    return hashlib.shake_128(f"messages {seed} {round_}".encode()).digest(count * MESSAGE_BYTES)


def split(joined: bytes, size: int = MESSAGE_BYTES) -> list[bytes]:
    """The items of `size` bytes that lie end to end in `joined`."""
    return [joined[start : start + size] for start in range(0, len(joined), size)]


@lru_cache(maxsize=32)
def key_for(scheme: Scheme, seed: int) -> PrivateKey:
    """A throwaway key."""
    return scheme.keygen(hashlib.shake_128(f"key {seed}".encode()).digest(scheme.seed_bytes))


@lru_cache(maxsize=32)
def signatures_for(scheme: Scheme, seed: int, messages: bytes) -> bytes:
    """That key's signatures of the messages, end to end, for timing verification."""
    signer = key_for(scheme, seed).signer(experimental=True)
    return b"".join(signer.sign_many(split(messages), deterministic=True, threads=1))

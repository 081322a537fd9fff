"""A user's own key or messages, in place of those that a seed stands for."""

import hashlib
import os
from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from dilithium_lab.core.binding.parts import byte_strings
from dilithium_lab.core.operations.keys import PrivateKey


class Own:
    """Either may be None. A pickle keeps the key's hash, and leaves the key out."""

    def __init__(self, key: PrivateKey | None, messages: Iterable[bytes] | None, hedged: bool):
        self.has_key, self._key = key is not None, key
        self.messages = None if messages is None else byte_strings(messages, "messages")
        if self.messages == []:
            raise ValueError("messages is empty")
        self._salt = os.urandom(32) if hedged else b""
        self.keyrings: dict[Any, Any] = {}  # the expanded key, by strategy
        self.identity: dict[str, Any] = {}
        if key is not None:
            self.identity["key"] = hashlib.sha256(key.expanded_bytes()).hexdigest()
        if self.messages:
            data, offsets = self.joined
            self.identity["messages"] = hashlib.sha256(offsets.tobytes() + data).hexdigest()

    @property
    def key(self) -> PrivateKey:
        if self._key is None:
            raise ValueError("the private key was left out when this result was pickled")
        return self._key

    @cached_property
    def joined(self) -> tuple[bytes, NDArray[np.uint64]]:
        """The messages end to end, and where each starts and the last ends."""
        messages = self.messages or []
        return b"".join(messages), np.cumsum([0, *map(len, messages)], dtype="<u8")

    @property
    def hedged(self) -> bool:
        return bool(self._salt)

    def rnd(self, indices: Iterable[int], length: int) -> bytes:
        """The randomness of those signatures: new in each run, and the same for any chunks."""
        numbers = (index.to_bytes(8, "little") for index in indices)
        return b"".join(hashlib.shake_256(self._salt + number).digest(length) for number in numbers)

    def __getstate__(self) -> dict[str, Any]:
        kept = {name: value for name, value in vars(self).items() if name != "joined"}
        return kept | {"_key": None, "_salt": b"", "keyrings": {}}

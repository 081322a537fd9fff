"""What a signer and a public key share."""

from __future__ import annotations

from typing import Any, Self

from dilithium_lab.core import _calls
from dilithium_lab.core.choices.configuration import Configuration


class KeyHolder:
    """An immutable key under one configuration. `_handle` is its form in C, once that is made."""

    __slots__ = ("_config", "_handle")
    _config: Configuration
    _handle: _calls.Key | None

    @property
    def scheme(self) -> Any:
        """The `dl.Scheme`."""
        return self._config.scheme

    @property
    def backend(self) -> str:
        """The back end that does the work."""
        return self._config.backend

    def _keep(self, handle: _calls.Key) -> _calls.Key:
        """The first thread to make a handle wins."""
        if self._handle is None:
            self._handle = handle
        return self._handle

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self

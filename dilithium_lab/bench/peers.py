"""Other implementations of ML-DSA, timed on the same keys and messages as ours."""

import ctypes
import importlib
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np

from dilithium_lab.core.operations import schemes
from dilithium_lab.core.operations.keys import PrivateKey
from dilithium_lab.core.probes.stopwatch import MESSAGE_BYTES, Times
from dilithium_lab.timing.inputs import key_for, signatures_for, split
from dilithium_lab.timing.tasks import Batch

SCHEMES = ("ML-DSA-44", "ML-DSA-65", "ML-DSA-87")
BASELINE = "pqcrypto-mldsa"
BASELINE_VARIABLE = "DILITHIUM_LAB_BASELINE"
OURS, ONE_SHOT = "dilithium_lab", "dilithium_lab, with a new key object each time"
PYTHON_PEERS = {
    "cryptography": "cryptography.hazmat.primitives.asymmetric.mldsa",
    "dilithium-py": "dilithium_py.ml_dsa",
}
_DRIVER = Path(__file__).parents[2] / "benchmarks" / "baseline" / "target" / "release"

Call = Callable[[bytes, bytes], object]  # of a message and, for verification, its signature


class PeerError(RuntimeError):
    """A peer's result is not that of ML-DSA, so its time would mean nothing."""


def baseline_path() -> str | None:
    """The built driver: the file that BASELINE_VARIABLE names, or that of a source checkout."""
    named = os.environ.get(BASELINE_VARIABLE)
    built = [_DRIVER / f"libdilithium_lab_baseline.{suffix}" for suffix in ("so", "dylib")]
    for path in [Path(named).resolve()] if named else built:
        try:
            available = ctypes.CDLL(str(path)).baseline_available
        except (OSError, AttributeError) as error:  # off x86-64 the driver is built empty
            if named:
                raise ValueError(f"{BASELINE_VARIABLE} must name the driver: {error}") from None
            continue
        available.restype = ctypes.c_bool
        return str(path) if available() else None
    return None


def python_peers() -> dict[str, str]:
    """The versions of the Python peers that are installed and have ML-DSA."""
    from cryptography.exceptions import UnsupportedAlgorithm

    versions = {}
    for peer in PYTHON_PEERS:
        try:
            _calls(peer, key_for(schemes.scheme(SCHEMES[0]), 0))
        except (ImportError, UnsupportedAlgorithm):
            continue
        versions[peer] = metadata.version(peer)
    return versions


def _check(key: PrivateKey, signatures: list[bytes], messages: list[bytes], peer: str) -> None:
    if not key.public_key().verify_many(signatures, messages, threads=1).all():
        raise PeerError(f"a signature by {peer} does not verify")


@dataclass(frozen=True)
class Baseline:
    """The AVX2 code of pqcrypto-mldsa: hedged, and with the key expanded in each operation."""

    name: str  # keygen, sign or verify
    scheme: str
    path: str

    batch = None
    threads = 1

    def start(self, seed: int) -> Batch:
        scheme = schemes.scheme(self.scheme)
        key, loop = key_for(scheme, seed), getattr(ctypes.CDLL(self.path), f"baseline_{self.name}")
        raw, length = key.public_key().public_bytes_raw(), ctypes.c_size_t(MESSAGE_BYTES)

        def timed(messages: bytes, *arguments: Any) -> Times:
            times = np.empty(len(messages) // MESSAGE_BYTES)
            level, count = int(scheme.name[-2:]), ctypes.c_size_t(len(times))
            if loop(level, count, times.ctypes, *arguments):
                raise PeerError(f"{self.name} failed in {BASELINE}")
            return times

        def keygen(messages: bytes) -> Times:
            sizes = (scheme.public_key_bytes, scheme.private_key_bytes)
            return timed(messages, *map(ctypes.create_string_buffer, sizes))

        def sign(messages: bytes) -> Times:
            out = np.ones((len(messages) // MESSAGE_BYTES, scheme.signature_bytes), np.uint8)
            times = timed(messages, key.expanded_bytes(), messages, length, out.ctypes)
            _check(key, [out[0].tobytes()], split(messages)[:1], BASELINE)
            return times

        def verify(messages: bytes) -> Times:
            return timed(messages, raw, messages, length, signatures_for(scheme, seed, messages))

        return {"keygen": keygen, "sign": sign, "verify": verify}[self.name]


def _our_calls(key: PrivateKey) -> dict[str, Call]:
    scheme, public, backend = key.scheme, key.public_key(), key.backend
    return {
        "keygen": lambda seed, _: scheme.keygen(seed, backend=backend),
        "sign": lambda message, _: key.sign(message),
        "verify": lambda message, signature: public.verify(signature, message),
    }


def _one_shot_calls(key: PrivateKey) -> dict[str, Call]:
    """The work is that of a deterministic Operation."""
    private, public, backend = key.scheme.private_key, key.scheme.public_key, key.backend
    expanded, raw = key.expanded_bytes(), key.public_key().public_bytes_raw()
    return _our_calls(key) | {
        "sign": lambda text, _: private(expanded, backend=backend).sign(text, deterministic=True),
        "verify": lambda text, signature: public(raw, backend=backend).verify(signature, text),
    }


def _cryptography_calls(module: Any, key: PrivateKey) -> dict[str, Call]:
    kind = getattr(module, f"MLDSA{key.scheme.name[-2:]}PrivateKey")
    private = kind.from_seed_bytes(key.private_bytes_raw())
    public = private.public_key()
    return {
        "keygen": lambda seed, _: kind.from_seed_bytes(seed),
        "sign": lambda message, _: private.sign(message),
        "verify": lambda message, signature: public.verify(signature, message),
    }


def _dilithium_py_calls(module: Any, key: PrivateKey) -> dict[str, Call]:
    scheme = getattr(module, key.scheme.name.replace("-", "_"))
    expanded, raw = key.expanded_bytes(), key.public_key().public_bytes_raw()
    return {
        "keygen": lambda seed, _: scheme.key_derive(seed),
        "sign": lambda message, _: scheme.sign(expanded, message),
        "verify": lambda message, signature: scheme.verify(raw, message, signature),
    }


def _calls(library: str, key: PrivateKey) -> dict[str, Call]:
    if library not in PYTHON_PEERS:
        return (_our_calls if library == OURS else _one_shot_calls)(key)
    module = importlib.import_module(PYTHON_PEERS[library])
    return (_cryptography_calls if library == "cryptography" else _dilithium_py_calls)(module, key)


def _time_calls(call: Call, messages: list[bytes], signatures: list[bytes]) -> tuple[Times, object]:
    """The time of each call, with the freeing of the result before it, and the last result."""
    clock, stamps, result = time.perf_counter_ns, [], None
    stamps.append(clock())
    for message, signature in zip(messages, signatures, strict=True):
        result = call(message, signature)
        stamps.append(clock())
    return np.diff(stamps).astype(np.float64), result


@dataclass(frozen=True)
class FromPython:
    """A library as its users call it: hedged, on a key object that is kept, if it has those."""

    library: str  # OURS, ONE_SHOT, or one of PYTHON_PEERS
    name: str  # keygen (from a seed), sign or verify
    scheme: str
    backend: str | None = None  # ours

    threads = 1

    @property
    def batch(self) -> int | None:
        return 1 if self.library == "dilithium-py" else None  # it takes tens of milliseconds

    def start(self, seed: int) -> Batch:
        scheme = schemes.scheme(self.scheme)
        key = scheme.keygen(key_for(scheme, seed).private_bytes_raw(), backend=self.backend)
        call = _calls(self.library, key)[self.name]

        def run(joined: bytes) -> Times:
            messages = signatures = split(joined)
            if self.name == "verify":
                signatures = split(signatures_for(scheme, seed, joined), scheme.signature_bytes)
            times, last = _time_calls(call, messages, signatures)
            if last is False:
                raise PeerError(f"{self.library} refuses our signature")
            if isinstance(last, bytes):
                _check(key, [last], messages[-1:], self.library)
            return times

        return run

"""Other implementations of ML-DSA, timed on the same keys and messages as ours."""

import ctypes
import importlib
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

import numpy as np

from dilithium_lab.core.operations import schemes
from dilithium_lab.core.operations.keys import PrivateKey
from dilithium_lab.core.probes.stopwatch import MESSAGE_BYTES, Times
from dilithium_lab.timing.tasks import Batch, key_for, signatures_for, split

SCHEMES = ("ML-DSA-44", "ML-DSA-65", "ML-DSA-87")
BASELINE = "pqcrypto-mldsa"
BASELINE_VARIABLE = "DILITHIUM_LAB_BASELINE"
OURS, ONE_SHOT = "dilithium_lab", "dilithium_lab, with a new key object each time"
PYTHON_PEERS = ("cryptography", "dilithium-py")
_DRIVER = Path(__file__).parents[2] / "benchmarks" / "baseline" / "target" / "release"

SINGLE = ("keygen", "sign", "verify")

Call = Callable[[bytes, bytes], object]  # of a seed or a message and, to verify, its signature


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


def _check(key: PrivateKey, signature: bytes, message: bytes, peer: str) -> None:
    if not key.public_key().verify_many([signature], [message], threads=1).all():
        raise PeerError(f"a signature by {peer} does not verify")


@dataclass(frozen=True)
class Baseline:
    """The AVX2 code of pqcrypto-mldsa: hedged, and with the key expanded in each operation."""

    name: str  # one of SINGLE
    scheme: str
    path: str

    batch = None
    threads = 1

    def start(self, seed: int) -> Batch:
        scheme = schemes.scheme(self.scheme)
        key, loop = key_for(scheme, seed), getattr(ctypes.CDLL(self.path), f"baseline_{self.name}")
        raw, length = key.public_key().public_bytes_raw(), ctypes.c_size_t(MESSAGE_BYTES)

        def run(messages: bytes) -> Times:
            times = np.empty(len(messages) // MESSAGE_BYTES)
            if self.name == "keygen":
                sizes = (scheme.public_key_bytes, scheme.private_key_bytes)
                arguments: list[object] = [ctypes.create_string_buffer(size) for size in sizes]
            elif self.name == "sign":
                out = np.ones((len(times), scheme.signature_bytes), np.uint8)
                arguments = [key.expanded_bytes(), messages, length, out.ctypes]
            else:
                arguments = [raw, messages, length, signatures_for(scheme, seed, messages)]
            if loop(int(scheme.name[-2:]), ctypes.c_size_t(len(times)), times.ctypes, *arguments):
                raise PeerError(f"{self.name} failed in {BASELINE}")
            if self.name == "sign":
                _check(key, out[0].tobytes(), messages[:MESSAGE_BYTES], BASELINE)
            return times

        return run


def _calls(library: str, key: PrivateKey) -> tuple[Call, Call, Call]:
    """For each of SINGLE. The work of ONE_SHOT is that of a deterministic Operation."""
    scheme, backend, public = key.scheme, key.backend, key.public_key()
    expanded, raw = key.expanded_bytes(), public.public_bytes_raw()
    if library == "dilithium-py":
        module = importlib.import_module("dilithium_py.ml_dsa")
        peer = getattr(module, scheme.name.replace("-", "_"))
        return (
            lambda seed, _: peer.key_derive(seed),
            lambda text, _: peer.sign(expanded, text),
            lambda text, signature: peer.verify(raw, text, signature),
        )
    if library == "cryptography":
        module = importlib.import_module("cryptography.hazmat.primitives.asymmetric.mldsa")
        peer = getattr(module, f"MLDSA{scheme.name[-2:]}PrivateKey")
        private = peer.from_seed_bytes(key.private_bytes_raw())
        its_public = private.public_key()
        return (
            lambda seed, _: peer.from_seed_bytes(seed),
            lambda text, _: private.sign(text),
            lambda text, signature: its_public.verify(signature, text),
        )
    if library == ONE_SHOT:
        new_private, new_public = scheme.private_key, scheme.public_key
        return (
            lambda seed, _: scheme.keygen(seed, backend=backend),
            lambda text, _: new_private(expanded, backend=backend).sign(text, deterministic=True),
            lambda text, signature: new_public(raw, backend=backend).verify(signature, text),
        )
    signer = key.signer(experimental=True) if scheme.custom else key  # it may leak
    return (
        lambda seed, _: scheme.keygen(seed, backend=backend),
        lambda text, _: signer.sign(text),
        lambda text, signature: public.verify(signature, text),
    )


@dataclass(frozen=True)
class FromPython:
    """A library as its users call it: hedged, on a key object that is kept, if it has those."""

    library: str  # OURS, ONE_SHOT, or one of PYTHON_PEERS
    name: str  # one of SINGLE; keygen is from a seed
    scheme: str
    backend: str | None = None  # ours

    threads = 1

    @property
    def batch(self) -> int | None:
        return 1 if self.library == "dilithium-py" else None  # it takes tens of milliseconds

    def start(self, seed: int) -> Batch:
        scheme = schemes.scheme(self.scheme)
        key = scheme.keygen(key_for(scheme, seed).private_bytes_raw(), backend=self.backend)
        call = _calls(self.library, key)[SINGLE.index(self.name)]

        def run(joined: bytes) -> Times:
            messages = signatures = split(joined)
            if self.name == "keygen":  # round 2 has a longer seed
                messages = [each * (scheme.seed_bytes // MESSAGE_BYTES) for each in messages]
            elif self.name == "verify":
                signatures = split(signatures_for(scheme, seed, joined), scheme.signature_bytes)
            clock = time.perf_counter_ns
            stamps = [clock()]
            for message, signature in zip(messages, signatures, strict=True):
                last = call(message, signature)  # its time includes freeing the result before it
                stamps.append(clock())
            if last is False:
                raise PeerError(f"{self.library} refuses our signature")
            if isinstance(last, bytes):
                _check(key, last, messages[-1], self.library)
            return np.diff(stamps).astype(np.float64)

        return run

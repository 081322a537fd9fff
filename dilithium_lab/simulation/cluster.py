"""Chunks on dask.distributed."""

import importlib
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import cloudpickle

from dilithium_lab import _version
from dilithium_lab.simulation.executors import Chunk, run_chunk
from dilithium_lab.simulation.tallies import Work
from dilithium_lab.simulation.user_code import packed

_CONNECT_SECONDS = 10
_CENSUS_SECONDS = 2.0  # between counts of the workers, which come and go


def _installed_version() -> str:
    """Runs on a worker, and asks the package that is installed there."""
    version = importlib.import_module("dilithium_lab").__version__
    return f"{version} (code {_version.code_digest()[:12]})"


def _refuse_other_version(worker: str, theirs: object, ours: str) -> None:
    if theirs != ours:
        has = f"has dilithium-lab {theirs}" if isinstance(theirs, str) else f"failed ({theirs!r})"
        raise ValueError(f"{worker} {has}; every worker needs dilithium-lab version {ours}")


def _run_checked(version: str, job: bytes, span: range) -> Chunk:
    """Checks again, as a worker may join in the middle of a run."""
    _refuse_other_version("a worker", _installed_version(), version)
    return run_chunk(cloudpickle.loads(job), span)


class _Cluster:
    chunk_seconds = 1.0  # a task costs the scheduler and the driver a few milliseconds

    def __init__(self, client: Any) -> None:
        self._client = client
        self._job: tuple[Work | None, bytes] = None, b""
        for address, version in client.run(_installed_version, on_error="return").items():
            _refuse_other_version(f"worker {address}", version, _installed_version())
        self._count_threads()
        if not self._threads:
            warnings.warn("the cluster has no workers yet; waiting for one", stacklevel=2)

    def _count_threads(self) -> None:
        self._threads = int(sum(self._client.nthreads().values()))
        self._counted = time.monotonic()

    def slots(self) -> int:
        if time.monotonic() - self._counted >= _CENSUS_SECONDS:
            self._count_threads()
        return max(self._threads, 1)

    def submit(self, job: Work, span: range, of: int = 0) -> Any:
        if job is not self._job[0]:
            self._job = job, packed(job)
        version = _installed_version()
        return self._client.submit(_run_checked, version, self._job[1], span, pure=False)


def _check_address(dask: Any, address: str) -> None:
    """A client that fails on the form of its address takes long to clean up, and says little."""
    try:
        host, port = dask.comm.get_address_host_port(address)
    except (ValueError, TypeError, KeyError):
        host, port = "", 0
    if not host.strip() or not 0 < port < 2**16:
        raise ValueError(
            f"a scheduler's address looks like tcp://127.0.0.1:8786; got {address[:100]!r}"
        )


@contextmanager
def connected(client: Any) -> Iterator[_Cluster]:
    """An executor on a Dask client, or on a new client of the scheduler at an address."""
    try:
        import distributed
    except ModuleNotFoundError:
        raise ValueError("a cluster needs Dask: pip install 'dilithium-lab[cluster]'") from None
    dask: Any = distributed
    if not isinstance(client, str | dask.Client):
        raise TypeError(f"client must be a Dask client or an address, not {type(client).__name__}")
    try:
        if isinstance(client, str):
            _check_address(dask, client)
            with dask.Client(client, timeout=_CONNECT_SECONDS, set_as_default=False) as own:
                yield _Cluster(own)
        else:
            yield _Cluster(client)
    except (dask.KilledWorker, dask.CancelledError, dask.comm.CommClosedError) as error:
        raise ConnectionError(f"the cluster stopped working: {error}") from error

"""What simulations and studies cost beyond the signing. Run it on an idle machine.

rate      `dl.simulate` against `sign_many`, on every core
overhead  the `run` command, on threads and on Dask, against the `simulate` command
memory    the peak resident memory of both commands, as the number of signatures grows
stop      the time from Ctrl-C to the end of the `simulate` command
"""

import argparse
import os
import signal
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import dilithium_lab as dl
from dilithium_lab._numbers import parse_whole
from dilithium_lab.core.binding.parts import available_cores
from dilithium_lab.timing.machine import cpu_name

SCHEME = "ML-DSA-44"
COMMAND = [sys.executable, "-m", "dilithium_lab"]


def seconds(function, *arguments, **options):
    started = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - started


def spread(values, form):
    low, middle, high = (format(f(values), form) for f in (min, statistics.median, max))
    return f"{middle} ({low} to {high})"


def peak_megabytes(*words):
    """Runs a command, and returns the most memory that it held."""
    with subprocess.Popen([*COMMAND, *map(str, words)], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"dilithium-lab {words[0]} failed")
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6


def simulate(signatures):
    return peak_megabytes("simulate", SCHEME, "-n", signatures, "--format", "json")


def study(signatures, *options):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "study.toml")
        path.write_text(f'schemes = ["{SCHEME}"]\nsignatures = {signatures}\n', encoding="utf-8")
        return peak_megabytes("run", path, "--out", Path(folder, "out"), *options)


@contextmanager
def local_scheduler():
    from distributed import Client, LocalCluster

    cluster = LocalCluster(
        n_workers=available_cores(),
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        protocol="tcp",
        scheduler_port=0,
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
    )
    client = Client(cluster)
    try:
        yield cluster.scheduler_address
    finally:
        client.shutdown()


def rate(settings):
    batch = [n.to_bytes(32, "little") for n in range(20_000)]
    batches = max(1, settings.signatures // (20 * len(batch)))
    count = batches * len(batch)
    for name in ("ML-DSA-44", "ML-DSA-65", "ML-DSA-87", "Dilithium3-R2", "Dilithium3-R2-AES"):
        key, shares, rates = dl.scheme(name).keygen(), [], []
        dl.simulate(name, 8)  # loads the modules
        for seed in range(settings.rounds):
            many = sum(seconds(key.sign_many, batch, deterministic=True) for _ in range(batches))
            ours = seconds(dl.simulate, name, count, seed=seed + 1, progress=False)
            shares.append(many / ours)
            rates.append(count / ours)
        print(f"{name}: {spread(rates, ',.0f')} a second, {spread(shares, '.0%')} of sign_many")


def overhead(settings):
    count, bare, threads, dask = settings.signatures, [], [], []
    for _ in range(settings.rounds):
        bare.append(seconds(simulate, count))
        threads.append(seconds(study, count) / bare[-1] - 1)
        with local_scheduler() as address:
            dask.append(seconds(study, count, "--scheduler", address) / bare[-1] - 1)
    print(f"simulate, {count:,} signatures: {spread(bare, '.1f')} s")
    print(f"run on threads: {spread(threads, '+.1%')}\nrun on Dask: {spread(dask, '+.1%')}")
    print(f"run less simulate, 8 signatures: {seconds(study, 8) - seconds(simulate, 8):.1f} s")


def memory(settings):
    for count in settings.sizes:
        alone = f", simulate {simulate(count):.0f} MB" if count <= 10**7 else ""
        print(f"{count:,} signatures: run {study(count):.0f} MB{alone}")


def stop(settings):
    signal.signal(signal.SIGINT, signal.default_int_handler)  # or a child may ignore it
    for strategy in ("fastest", "minimal-memory"):
        words = [*COMMAND, "simulate", "ML-DSA-87", "-n", "1e9", "--strategy", strategy]
        delays = []
        for round_ in range(settings.rounds):
            with subprocess.Popen(words, stderr=subprocess.DEVNULL) as process:
                time.sleep(3 + round_ / 7)
                process.send_signal(signal.SIGINT)
                delays.append(seconds(process.wait))
        print(f"Ctrl-C under {strategy}: {spread(delays, '.2f')} s")


def main():
    parts = {part.__name__: part for part in (rate, overhead, memory, stop)}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("part", choices=parts)
    parser.add_argument("--signatures", type=parse_whole, default=10**7)
    parser.add_argument("--sizes", type=parse_whole, nargs="+", default=[10**6, 10**7, 10**8])
    parser.add_argument("--rounds", type=int, default=3)
    settings = parser.parse_args()
    print(f"{cpu_name()}, {available_cores()} cores, {dl.backends()[0]}; median (range)")
    parts[settings.part](settings)


if __name__ == "__main__":
    main()

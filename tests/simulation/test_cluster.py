"""A real scheduler and two worker processes, on 127.0.0.1 only."""

import os
import signal
from contextlib import contextmanager

import pytest

import dilithium_lab as dl
from dilithium_lab.simulation.cluster import connected
from dilithium_lab.simulation.counting import CountingJob
from dilithium_lab.simulation.run import Run

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("no_report")]

STUDY = {"schemes": ["ML-DSA-44"], "strategies": ["tail-reuse"], "signatures": 600, "keys": 8}


@pytest.fixture(scope="module")
def client():
    from distributed import Client, LocalCluster

    # Without a host and processes Dask probes an outside address, and without the two dashboard
    # addresses it listens on every interface.
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        processes=True,
        host="127.0.0.1",
        protocol="tcp",
        scheduler_port=0,
        dashboard_address="127.0.0.1:0",
        worker_dashboard_address="127.0.0.1:0",
    )
    client = Client(cluster, set_as_default=False)
    yield client
    client.shutdown()


@contextmanager
def one_worker_of_version(client, version):
    def claim(version):
        import dilithium_lab

        dilithium_lab.__version__ = version

    worker = min(client.nthreads())
    client.run(claim, version, workers=[worker])
    try:
        yield worker
    finally:
        client.run(claim, dl.__version__, workers=[worker])


def test_a_variant_and_its_errors_travel(client):
    idea = dl.Variant("third", accept=lambda a: a["attempt"] == 2)
    here, there = (dl.simulate("ML-DSA-44", 200, idea, keys=8, client=c) for c in (None, client))
    assert here.to_dict() == there.to_dict()
    with pytest.raises(dl.VariantError, match="ZeroDivisionError"):
        dl.simulate("ML-DSA-44", 20, dl.Variant("bad", accept=lambda a: 1 / 0), client=client)


def test_workers_run_the_users_code_as_it_is_now(client, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # which the workers know nothing of
    for last in (0, 10):
        (tmp_path / "my_late.py").write_text(
            f"import dilithium_lab as dl\ndef late(a): return a['attempt'] == {last}\n"
            "idea = dl.Variant('late', accept=late)"
        )
        assert dl.simulate("ML-DSA-44", 9, "my_late:idea", client=client).mean_attempts == last + 1


def test_a_comparison_counts_on_the_cluster(client, monkeypatch):
    expected = dl.simulate("ML-DSA-44", 200, "pspm", keys=8).mean_attempts
    monkeypatch.setattr("dilithium_lab.simulation.run.local", None)
    found = dl.compare("ML-DSA-44", ["pspm"], 200, timed=12, keys=8, client=client)
    assert found.table["attempts"].item() == expected


def test_the_command_gets_the_local_result_from_a_scheduler(client, cli, tmp_path, monkeypatch):
    (tmp_path / "s.toml").write_text('schemes = ["ML-DSA-44"]\nsignatures = 500\nbias = true')
    cli("run", "s.toml", "--out", "local", "--backend", "ref")
    monkeypatch.setattr(CountingJob, "tally", None)  # nothing may be signed in this process
    cli("run", "s.toml", "--out", "far", "--scheduler", client.scheduler.address)
    for name in ("results.csv", "attempts.csv"):
        assert (tmp_path / "far" / name).read_bytes() == (tmp_path / "local" / name).read_bytes()


def test_a_worker_of_another_version_is_refused_before_any_work(client, tmp_path):
    with (
        one_worker_of_version(client, "0.0.1") as worker,
        pytest.raises(ValueError, match=f"worker {worker} has dilithium-lab 0.0.1"),
    ):
        dl.run_study(STUDY, tmp_path / "out", client=client)
    assert not (tmp_path / "out").exists()


def test_so_is_one_of_the_same_version_with_other_code(client, monkeypatch):
    monkeypatch.setattr("dilithium_lab._version.code_digest", lambda: "0" * 64)
    with pytest.raises(ValueError, match=r"has dilithium-lab .* needs .*\(code 000000000000\)"):
        dl.simulate("ML-DSA-44", 8, client=client)


def test_a_worker_of_another_version_that_joins_later_is_refused(client):
    import dask

    with (
        connected(client) as cluster,
        one_worker_of_version(client, "0.0.1") as worker,
        dask.annotate(workers=[worker]),
        pytest.raises(ValueError, match=r"a worker has dilithium-lab 0\.0\.1"),
    ):
        cluster.submit(CountingJob(Run().workload("ML-DSA-44")), range(8)).result()


def test_a_worker_killed_in_the_middle_of_a_chunk_changes_nothing(client, tmp_path):
    driver, victim = os.getpid(), tmp_path / "victim"

    def last_byte(signer, messages):
        reached = int.from_bytes(messages[-1][-8:], "little") > 300
        if reached and os.getpid() != driver and not victim.exists():
            victim.write_text(str(os.getpid()))
            os.kill(os.getpid(), signal.SIGKILL)
        signatures = signer.sign_many(messages, deterministic=True, threads=1)
        return {"last_byte": [signature[-1] for signature in signatures]}

    workers = client.run(os.getpid).values()
    far = dl.run_study(STUDY, tmp_path / "far", measure=last_byte, client=client)
    assert int(victim.read_text()) in workers
    local = dl.run_study(STUDY, tmp_path / "local", measure=last_byte)
    assert far.manifest["sha256"] == local.manifest["sha256"]

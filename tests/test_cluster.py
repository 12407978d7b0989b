"""Sweeps on a real Dask scheduler and two workers, all on loopback."""

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import trepsim

pytestmark = pytest.mark.slow


@pytest.fixture
def cluster(tmp_path):
    from distributed import Client

    def start(program, *options):
        words = ["--scheduler-file", tmp_path / "scheduler.json", "--host", "127.0.0.1", "--no-dashboard"]
        words += ["--dashboard-address", "127.0.0.1:0", *options]
        processes.append(subprocess.Popen([sys.executable, "-m", f"distributed.cli.{program}", *words], cwd=tmp_path))

    trepsim.simulate("trep", 1)  # so that the workers find the kernel compiled
    processes = []
    try:
        start("dask_scheduler", "--port", "0")
        for name in ("first", "second"):
            start("dask_worker", "--name", name, "--nthreads", "1", "--no-nanny")
        with Client(scheduler_file=tmp_path / "scheduler.json", timeout=120, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
            yield json.loads((tmp_path / "scheduler.json").read_text())["address"], client, processes[1]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_local_results_even_if_a_worker_is_killed(cluster):
    address, client, first_worker = cluster
    small = {"axes": {"str_bonus": [0, 1], "exhaustion.pause": ["1d6", 3]}, "fights": 30_000}
    assert trepsim.sweep("trep", **small, cluster=address).equals(trepsim.sweep("trep", **small))

    def is_working():
        return client.run(lambda dask_worker: dask_worker.name == "first" and dask_worker.state.executing_count)

    with ThreadPoolExecutor(1) as aside:
        running = aside.submit(trepsim.sweep, "trep", fights=50_000, cluster=address)
        while not any(is_working().values()):
            assert not running.done()
            time.sleep(0.05)
        first_worker.kill()
        assert not running.done()
        assert running.result(timeout=300).equals(trepsim.sweep("trep", fights=50_000))
    assert len(client.nthreads()) == 1

"""Sweeps on a real Dask scheduler and two workers, all on loopback."""

import gc
import json
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from conftest import case

import trepsim
from trepsim.kernel.runner import Runner
from trepsim.shipped import PACKAGE

pytestmark = pytest.mark.slow


class Machines:
    """A scheduler and its workers, as processes."""

    def __init__(self, folder):
        self.folder, self.file, self.processes = folder, folder / "scheduler.json", []

    def start(self, program, *options, folder=None):
        words = ["--scheduler-file", self.file, "--host", "127.0.0.1", "--no-dashboard"]
        words += ["--dashboard-address", "127.0.0.1:0", *options]
        line = [sys.executable, "-m", f"distributed.cli.{program}", *words]
        self.processes.append(subprocess.Popen(line, cwd=folder or self.folder))
        return self.processes[-1]

    def add_workers(self, *names, folder=None):
        """A trepsim in `folder` is the one that they use."""
        options = ("--nthreads", "1", "--no-nanny")
        workers = [self.start("dask_worker", "--name", name, *options, folder=folder) for name in names]
        self.client.wait_for_workers(len(names), timeout=120)
        return workers


@pytest.fixture
def cluster(tmp_path):
    from distributed import Client

    trepsim.simulate("trep", 1)  # so that the workers find the kernel compiled
    machines = Machines(tmp_path)
    try:
        machines.scheduler = machines.start("dask_scheduler", "--port", "0")
        with Client(scheduler_file=machines.file, timeout=120, set_as_default=False) as machines.client:
            machines.address = json.loads(machines.file.read_text())["address"]
            yield machines
    finally:
        for process in machines.processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_local_results_even_if_a_worker_is_killed(cluster):
    address, client, (first_worker, _) = cluster.address, cluster.client, cluster.add_workers("first", "second")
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


def test_a_worker_generates_code_for_a_long_run(cluster):
    def has_code():
        return any(type(thing) is Runner and thing.script.generated.any() for thing in gc.get_objects())

    cluster.add_workers("only")
    work = {"rules": case("d20-skirmish"), "axes": {"fighters.boss.HP": [30, 31]}, "fights": 3_000_000}
    assert trepsim.sweep(**work, cluster=cluster.address).equals(trepsim.sweep(**work))
    assert all(cluster.client.run(has_code).values())


def test_a_rule_error_and_then_a_lost_scheduler_get_messages(cluster, command):
    cluster.add_workers("only")
    faulty = ["sweep", "trep", "--axis", "str_bonus=0,1", "--set", "attack.hit=roll // (1d2 - str_bonus) > 7"]
    status, _, errors = local = command(*faulty)
    assert (status, "attack.hit" in errors) == (2, True)
    assert command(*faulty, "--cluster", cluster.address) == local

    with ThreadPoolExecutor(1) as aside:
        running = aside.submit(trepsim.sweep, "trep", fights=1e9, cluster=cluster.address)
        while not any(cluster.client.processing().values()):
            assert not running.done()
            time.sleep(0.05)
        cluster.client.close()
        cluster.scheduler.kill()
        with pytest.raises(trepsim.TrepsimError, match="was lost"):
            running.result(timeout=120)


def test_no_workers_and_then_a_worker_with_another_trepsim_are_refused(cluster, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("trepsim.engine.cluster.NO_WORKERS", 1)
        with pytest.raises(trepsim.TrepsimError, match="has no workers"):
            trepsim.simulate("trep", 10, cluster=cluster.address)

    other = tmp_path / "other" / "trepsim"
    shutil.copytree(PACKAGE, other, ignore=shutil.ignore_patterns("__pycache__"))
    (other / "engine" / "cluster.py").rename(other / "aside.py")  # as in an older version
    with (other / "limits.py").open("a") as limits:
        limits.write("REROLLS = 1\n")
    cluster.add_workers("other", folder=other.parent)
    for _ in ("older", "edited"):
        with pytest.raises(trepsim.TrepsimError, match="another trepsim"):
            trepsim.simulate("trep", 10, cluster=cluster.address)
        shutil.copy(other / "aside.py", other / "engine" / "cluster.py")

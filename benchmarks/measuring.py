"""What the benchmarks share: clocks, a memory meter, games to time, and one way to print a figure."""

import subprocess
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

import trepsim

HERE = Path(__file__).parent
CASES = HERE.parent / "tests" / "cases"
SCRATCH = tempfile.TemporaryDirectory()
TREP = trepsim.load("trep")
UNSEEN = count(500)  # limits on rounds, which make rules that have yet to be compiled
COMMAND = [sys.executable, "-m", "trepsim"]


def seconds(job, repeats=3):
    """The best of a few runs: noise only ever adds."""
    times = []
    for _ in range(repeats):
        began = time.perf_counter()
        job()
        times.append(time.perf_counter() - began)
    return min(times)


def output(*words, **options):
    return subprocess.run(list(map(str, words)), check=True, capture_output=True, text=True, **options).stdout


def megabytes(*words):
    meter = "import resource as r, subprocess as s, sys; s.run(sys.argv[1:], check=True, stdout=s.DEVNULL); "
    peak = output(sys.executable, "-c", meter + "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)", *COMMAND, *words)
    return int(peak) / (2**20 if sys.platform == "darwin" else 2**10)


def say(what, figure, target=""):
    print(f"{what:78} {figure:>26}   {target}", flush=True)


def case(name, changes=None):
    return trepsim.load(CASES / f"{name}.toml").tweak(changes)


def unseen(rules):
    return rules.tweak({"turn.max_rounds": next(UNSEEN)})

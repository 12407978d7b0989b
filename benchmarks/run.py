"""Measures trepsim beside its baselines, as ratios from one run.

python benchmarks/run.py [NAME ...], where each name is a function in `EVERY`
"""

import os
import platform
import sys

import against_release
import rating
import throughput
import waits
from measuring import TREP, say

import trepsim

EVERY = (
    against_release.release,
    throughput.duel,
    throughput.parties,
    throughput.encounters,
    throughput.sizes,
    throughput.compiling,
    throughput.cores,
    throughput.grid,
    throughput.cases,
    waits.start,
    throughput.memory,
    throughput.exact,
    waits.play,
    waits.survey,
    rating.rate,
    rating.rate_one_by_one,
    rating.rate_converted,
    waits.bestiary,
    waits.everyday,
    waits.sliders,
)

if __name__ == "__main__":
    from llvmlite.binding import get_host_cpu_name

    processor = os.environ.get("NUMBA_CPU_NAME") or get_host_cpu_name()
    machine = f"Python {platform.python_version()}, {os.cpu_count()} × {processor}"
    say(f"trepsim {trepsim.__version__}, {machine}", "Measured", "Target")
    trepsim.sweep(TREP, fights=1)
    jobs = {job.__name__: job for job in EVERY}
    for name in sys.argv[1:] or jobs:
        jobs[name]()

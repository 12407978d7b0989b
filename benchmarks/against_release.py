"""This version's speed, against the last release's."""

import os
import platform
import shutil
import subprocess
import sys
from functools import cache

from measuring import HERE, SCRATCH, output, say

RELEASE = "0.2.0"
RELEASE_COMMIT = "e0b11b9"
AVX2_ONLY = {"NUMBA_CPU_NAME": "znver3", "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": f"{SCRATCH.name}/avx2"}


@cache
def last_release():
    """Its folder, taken from this repository's history."""
    zipped = f"{SCRATCH.name}/release.zip"
    output("git", "archive", "--output", zipped, RELEASE_COMMIT, cwd=HERE.parent)
    shutil.unpack_archive(zipped, f"{SCRATCH.name}/release")
    return f"{SCRATCH.name}/release"


def against_release(work, turns, first=None, env=None):
    """The best seconds of this version and of the release, which take turns at a function of both_versions.py."""
    command = sys.executable, HERE / "both_versions.py"
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "env": os.environ | (env or {})}

    def timed(process, name):
        print(name, file=process.stdin, flush=True)
        return float(process.stdout.readline())

    with (
        subprocess.Popen(command, cwd=HERE.parent, **options) as ours,
        subprocess.Popen(command, cwd=last_release(), **options) as theirs,
    ):
        for process in (ours, theirs):  # neither is timed while the other may still be compiling its kernel
            timed(process, first or "new_rules")
        times = [(timed(ours, work), timed(theirs, work)) for _ in range(turns)]
    return tuple(map(min, zip(*times, strict=True)))


def release():
    for what, work, turns, each, target in [
        ("A tweak of srd-trolls' numbers and head counts, 2,000 fights", "tweaks", 3, 30, "4×, toward 10×"),
        ("The same with a new rule each time", "new_rules", 9, 1, ""),
        ("`worth` on srd-dragon, two cores", "worth", 2, 1, "3×"),
        ("The Trep duel, 20 million fights on one core", "long_duel", 4, 1, "no worse"),
    ]:
        ours, theirs = against_release(work, turns)
        say(f"{what}, against {RELEASE}", f"{theirs / ours:.2f}× ({1000 * ours / each:,.0f} ms)", target)
    for processor, env, target in [("this processor", None, ""), ("AVX2 only", AVX2_ONLY, "1.3×")]:
        if env and platform.machine() != "x86_64":
            continue
        ours, theirs = against_release("long_run", 7, first="warm_up", env=env)
        figure = f"{theirs / ours:.2f}× ({0.5 / ours:.2f} M/s)"
        say(f"A long run of srd-trolls with {processor}, against {RELEASE}", figure, target)

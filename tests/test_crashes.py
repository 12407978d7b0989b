"""What could end the whole process, or hang it. So each runs in a process of its own."""

import os
import subprocess
import sys

import pytest
from conftest import ROOT

pytestmark = pytest.mark.slow
needs_forks = pytest.mark.skipif(not hasattr(os, "fork"), reason="needs forks")


def printed(*words, folder=ROOT):
    ran = subprocess.run([sys.executable, *words], cwd=folder, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


@pytest.mark.parametrize("script", ["collected-code", pytest.param("fork-while-generating", marks=needs_forks)])
def test_the_process_survives(script):
    assert printed(f"tests/faults/{script}.py") == "survived\n"


SHORT_SOAK = """
import soak
from trepsim.engine import plan

for _ in range(3):
    print(soak.lap())
    plan._plan.cache_clear()  # which would otherwise take many laps to fill
"""


def test_a_short_soak():
    _, second, third = map(float, printed("-c", SHORT_SOAK, folder=ROOT / "benchmarks").split())
    assert third < 1.15 * second

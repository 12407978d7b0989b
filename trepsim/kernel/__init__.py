"""The kernel: jitted code that runs a program over a column of fights. The engine uses only the names here."""

from trepsim.kernel import solver, wasm
from trepsim.kernel.arena import ENDING, NO_RECORDS, Fights, Outputs, new_totals, outcome_of
from trepsim.kernel.background import fork_safe_lock
from trepsim.kernel.column import Column, Fault
from trepsim.kernel.rows import LANES
from trepsim.kernel.runner import Runner

__all__ = [
    "ENDING",
    "LANES",
    "NO_RECORDS",
    "Column",
    "Fault",
    "Fights",
    "Outputs",
    "Runner",
    "fork_safe_lock",
    "new_totals",
    "outcome_of",
    "solver",
    "wasm",
]

"""Plans as plain data, for a page to run on the kernel as WebAssembly."""

from typing import Any

from trepsim.engine.cells import Spans
from trepsim.engine.plan import PLAIN, Plan
from trepsim.kernel import wasm
from trepsim.rules.rules import Rules

modules = wasm.modules


def packed_plan(rules: Rules, spans: Spans) -> list[list[dict[str, Any]]]:
    """The programs for each width of column, from the narrowest."""
    widths = Plan(rules, spans, PLAIN).every_width()
    return [[wasm.packed_program(program) for program in programs if program.is_needed] for programs in widths]

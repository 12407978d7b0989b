"""Plans as plain data, for a page to run on the kernel as WebAssembly."""

from typing import Any

from trepsim.engine.plan import PLAIN, Plan, Spans
from trepsim.kernel.wasm import modules as modules
from trepsim.kernel.wasm import packed_program
from trepsim.rules.rules import Rules


def packed_plan(rules: Rules, spans: Spans) -> list[list[dict[str, Any]]]:
    """The programs for each width of column, from the narrowest."""
    widths = Plan(rules, spans, PLAIN).every_width()
    return [[packed_program(program) for program in programs if program.is_needed] for programs in widths]

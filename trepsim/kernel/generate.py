"""A routine as machine code of its own, for long runs.

No rule is restated here. For each kind of instruction, LLVM inlines the interpreter's `step` with the words as
constants, which leaves a function of a few vectors. The routine calls those, and LLVM inlines them in turn. So a
block of fights stays in registers from the first instruction to the last.
"""

from functools import cache

import llvmlite.binding as llvm

from trepsim.compiler.program import Program, Routine
from trepsim.kernel import machine
from trepsim.kernel.routine_text import RoutineText
from trepsim.kernel.rows import FEATURES, PROCESSOR

INLINING = ("global_dead_code_eliminate", "always_inliner", "global_dead_code_eliminate")
FOLDING = ("sroa", "instruction_combine", "simplify_cfg")
UNROLLING = ("loop_rotate", "loop_unroll", "sccp", *FOLDING)


def seconds_to_generate(routine: Routine) -> float:
    """Roughly, on a laptop."""
    return 0.1 + 0.0003 * len(routine.lines)


class Generated:
    """`address` is that of a C function of a column's rows, meters and kept dice. It gives what `execute` would."""

    def __init__(self, program: Program, routine: Routine):
        target = llvm.Target.from_default_triple().create_target_machine(PROCESSOR, FEATURES, opt=1, jit=True)
        self._engine = llvm.create_mcjit_compiler(module_of(program, routine, target), target)  # which owns the code
        self.address: int = self._engine.get_function_address("routine")


def module_of(program: Program, routine: Routine, target: llvm.TargetMachine) -> llvm.ModuleRef:
    context, text, (name, step) = llvm.create_context(), RoutineText(program, routine), _step(program.bits)
    kinds = llvm.parse_assembly(text.kinds_module(name), context)
    kinds.link_in(llvm.parse_assembly(step, context))
    _optimise(kinds, target, "kind", *INLINING, *FOLDING, *UNROLLING, *UNROLLING)  # loops may be two deep
    module = llvm.parse_assembly(text.routine_module(), context)
    module.link_in(kinds)
    _optimise(module, target, "routine", *INLINING, *FOLDING, "dead_store_elimination")
    return module


@cache
def _step(bits: int) -> tuple[str, str]:
    """Its name and its code, without the notes that its loops have been unrolled as far as they should be."""
    step = machine.step.overloads[machine.step_signature(bits)]
    return step.fndesc.mangled_name, str(step.library._get_module_for_linking()).replace("llvm.loop.unroll.", "")


def _optimise(module: llvm.ModuleRef, target: llvm.TargetMachine, wanted: str, *names: str) -> None:
    """Run some passes, and keep just the functions whose names start so."""
    for thing in (*module.functions, *module.global_variables):
        if not thing.name.startswith(wanted) and not thing.is_declaration:
            thing.linkage = "internal"
    passes = llvm.create_new_module_pass_manager()
    for name in names:
        getattr(passes, f"add_{name}_pass")()
    passes.run(module, llvm.create_pass_builder(target, llvm.PipelineTuningOptions()))

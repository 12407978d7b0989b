"""A listing as machine code of its own, for long runs.

No rule is restated here. For each kind of instruction, LLVM inlines the interpreter's `step` with the words as
constants, which leaves a function of a few vectors. The listing calls those, and LLVM inlines them in turn. So a
block of fights stays in registers from the first instruction to the last.
"""

import weakref
from contextlib import ExitStack
from functools import cache

import llvmlite.binding as llvm

from trepsim.compiler.program import Listing, Program
from trepsim.kernel import machine
from trepsim.kernel.listing_text import ListingText
from trepsim.kernel.rows import FEATURES, PROCESSOR

INLINING = ("global_dead_code_eliminate", "always_inliner", "global_dead_code_eliminate")
FOLDING = ("sroa", "instruction_combine", "simplify_cfg")
UNROLLING = ("loop_rotate", "loop_unroll", "sccp", *FOLDING)


def seconds_to_generate(listing: Listing) -> float:
    """Roughly, on a laptop."""
    return 0.1 + 0.0003 * len(listing.code)


class Generated:
    """`address` is that of a C function of a column's rows, meters and kept dice. It gives what `execute` would."""

    def __init__(self, program: Program, listing: Listing):
        # LLVM crashes if a context is freed before what was made in it, and Python's collector keeps no order.
        # So a stack owns them all, and frees the last first.
        owned = ExitStack()
        weakref.finalize(self, owned.close).atexit = False
        target = llvm.Target.from_default_triple().create_target_machine(PROCESSOR, FEATURES, opt=1, jit=True)
        module = _module_of(program, listing, target, owned)
        engine = owned.enter_context(llvm.create_mcjit_compiler(module, target))
        self.address: int = engine.get_function_address("listing")


def _module_of(program: Program, listing: Listing, target: llvm.TargetMachine, owned: ExitStack) -> llvm.ModuleRef:
    context = owned.enter_context(llvm.create_context())

    def parsed(assembly: str) -> llvm.ModuleRef:
        return owned.enter_context(llvm.parse_assembly(assembly, context))

    text = ListingText(program, listing)
    step_name, step_code = _step(program.bits)
    kinds = parsed(text.kinds_module(step_name))
    kinds.link_in(parsed(step_code))
    _optimise(kinds, target, "kind", *INLINING, *FOLDING, *UNROLLING, *UNROLLING)  # loops may be two deep
    module = parsed(text.listing_module())
    module.link_in(kinds)
    _optimise(module, target, "listing", *INLINING, *FOLDING, "dead_store_elimination")
    return module


@cache
def _step(bits: int) -> tuple[str, str]:
    """Its name and its code, without the notes that its loops have been unrolled as far as they should be."""
    step = machine.step.overloads[machine.step_signature(bits)]
    code = str(step.library._get_module_for_linking())
    return step.fndesc.mangled_name, code.replace("llvm.loop.unroll.", "")


class _Passes(llvm.ModulePassManager):  # type: ignore[misc]
    """In llvmlite's own class a base hides the method that frees it, which loses 25 kB each time."""

    _dispose = llvm.newpassmanagers.NewPassManager._dispose


def _optimise(module: llvm.ModuleRef, target: llvm.TargetMachine, wanted: str, *names: str) -> None:
    """Run some passes, and keep just the functions whose names start with `wanted`."""
    for thing in (*module.functions, *module.global_variables):
        if not thing.name.startswith(wanted) and not thing.is_declaration:
            thing.linkage = "internal"
    with (
        llvm.PipelineTuningOptions() as options,
        llvm.create_pass_builder(target, options) as builder,
        _Passes() as passes,
    ):
        for name in names:
            getattr(passes, f"add_{name}_pass")()
        passes.run(module, builder)

"""The kernel as WebAssembly. No rule is restated: LLVM compiles numba's own code again, for another machine.

That needs no linker, since the kernel has no data and calls only `memset` and its like.
"""

import gzip
import os
import re
import subprocess
import sys
from base64 import b64encode
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import llvmlite.binding as llvm
import numpy as np

from trepsim.compiler.program import LARGEST, Program
from trepsim.errors import TrepsimError
from trepsim.files import write
from trepsim.kernel import arena, machine
from trepsim.kernel.column import Column
from trepsim.kernel.jit import EACH_TIME, FINGERPRINT, ONCE
from trepsim.kernel.runner import script_of

EXPORTS = {"run": arena.run, "execute": machine.execute}


@cache
def modules() -> dict[int, str]:
    """One for each width of column, packed. They are kept beside numba's own cache."""
    folder = arena.run._cache.cache_path
    paths = {bits: Path(folder or "", f"kernel-{FINGERPRINT}-{bits}.wasm") for bits in LARGEST}
    if folder and all(map(Path.is_file, paths.values())):
        return {bits: _packed(path.read_bytes()) for bits, path in paths.items()}
    print(f"trepsim: compiling the kernel for the sandbox. {ONCE if folder else EACH_TIME}", file=sys.stderr)
    with ThreadPoolExecutor() as children:
        compiled = dict(zip(LARGEST, children.map(_compile_in_child, LARGEST), strict=True))
    if folder:
        with suppress(TrepsimError):  # a full disk only costs the next build its time
            for bits, code in compiled.items():
                write(paths[bits], code)
    return {bits: _packed(code) for bits, code in compiled.items()}


def _compile_in_child(bits: int) -> bytes:
    """LLVM aborts on what it can't translate, such as the blocks of a wide processor. So this is for a plain one."""
    with TemporaryDirectory() as scratch:
        plain = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": scratch}
        script = f"import sys, {__name__} as wasm; sys.stdout.buffer.write(wasm._compile({bits}))"
        child = subprocess.run([sys.executable, "-c", script], capture_output=True, env=plain)
    if child.returncode:
        raise TrepsimError(f"the sandbox's kernel can't be compiled: {child.stderr.decode(errors='replace')[-500:]}")
    return child.stdout


def _compile(bits: int) -> bytes:
    text = _portable_text(bits)
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    # With any other code model, llvmlite on Windows asks LLVM for an ELF file, and LLVM crashes.
    target = llvm.Target.from_triple("wasm32-unknown-unknown")
    web = target.create_target_machine(features="+simd128", opt=2, codemodel="default")
    module = llvm.parse_assembly(text)
    module.triple, module.data_layout = web.triple, str(web.target_data)
    for thing in (*module.functions, *module.global_variables):
        if not thing.is_declaration:  # so that the wrappers for Python fall away
            thing.linkage = "external" if thing.name in EXPORTS else "internal"
    passes = llvm.create_new_module_pass_manager()
    passes.add_global_dead_code_eliminate_pass()
    passes.run(module, llvm.create_pass_builder(web, llvm.PipelineTuningOptions()))
    return web.emit_object(module)


def _portable_text(bits: int) -> str:
    """The kernel in LLVM's own language, for no processor in particular, with plain names for what it exports."""
    arena.compile_for(bits)
    compiled = {name: function.overloads[function.signatures[0]] for name, function in EXPORTS.items()}
    text = str(compiled["run"].library._get_module_for_linking())  # which has all that it calls
    text = re.sub(r'(?m)^target .*$|"target-(cpu|features)"="[^"]*"', "", text)
    for name, function in compiled.items():
        text = re.sub(rf"@{re.escape(function.fndesc.mangled_name)}\b", f"@{name}", text)
        text = re.sub(rf"(?m)^(define [^@]*@{name}\(.*\)[^()]*) \{{$", rf'\1 "wasm-export-name"="{name}" {{', text)
    return re.sub(r"(%\S+) = bitcast <(32|64|128) x i1> (%\S+) to i\d+", _in_sixteens, text)


def _in_sixteens(cast: re.Match[str]) -> str:
    """LLVM can't cast a mask of over 16 lanes to an integer here, so do it a part at a time."""
    name, width, mask = cast.groups()
    lanes = int(width)
    lines = []
    whole = "0"
    for first in range(0, lanes, 16):
        part = f"%part{cast.start()}.{first}"
        picks = ", ".join(f"i32 {lane}" for lane in range(first, first + 16))
        lines += [
            f"{part}.mask = shufflevector <{lanes} x i1> {mask}, <{lanes} x i1> poison, <16 x i32> <{picks}>",
            f"{part}.bits = bitcast <16 x i1> {part}.mask to i16",
            f"{part}.wide = zext i16 {part}.bits to i{lanes}",
            f"{part}.placed = shl i{lanes} {part}.wide, {first}",
            f"{part} = or i{lanes} {whole}, {part}.placed",
        ]
        whole = part
    return "\n".join([*lines, f"{name} = or i{lanes} {whole}, 0"])


def packed_program(program: Program) -> dict[str, Any]:
    """Its code and columns as an image of memory, with the arguments of `execute` for its prologues and of `run`.

    An argument is a whole number, an array as its place, item size and shape, or a name for the caller to fill in.
    """
    image = bytearray()
    places: dict[int, int] = {}  # in the image, by an array's id

    def described(value: Any) -> Any:
        if isinstance(value, tuple):
            return list(map(described, value))
        if not isinstance(value, np.ndarray):
            return value
        if id(value) not in places:
            image.extend(bytes(-len(image) % 16))
            places[id(value)] = len(image)
            image.extend(value.tobytes())
        return {"at": places[id(value)], "size": value.itemsize, "shape": value.shape}

    rooms = Column(program).room, Column(program).room
    fights = "seed", "first", "offsets", arena.NO_RECORDS
    outputs = arena.new_totals(program.measures), "records", np.zeros(1, np.bool_)
    run = script_of(program), *rooms, fights, outputs
    prologues = tuple((program.prologue.code, 0, room.rows, room.meters, room.kept) for room in rooms)
    return {
        "bits": program.bits,
        "params": dict(program.params),
        "faults": [f"{fault.key}: {fault.problem}" for fault in program.faults],
        "run": described(run),
        "prologues": described(prologues),
        "image": _packed(image),
    }


def _packed(content: bytes | bytearray) -> str:
    return b64encode(gzip.compress(content, 6, mtime=0)).decode()

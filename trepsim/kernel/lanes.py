"""A numba type for one number in each of many fights, held in vector registers.

Rules written on it read like rules for one fight, and always compile to vector instructions: nothing is
widened to 64 bits, and nothing depends on what LLVM's loop vectoriser makes of a loop. Arithmetic keeps the
width of its widest operand, a plain integer stands for itself in every lane, and a comparison gives a mask.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

LANES = 512  # fights in a column: a small game's rows all fit in the processor's first cache
BLOCK = 64  # lanes worked on at once

Lanes = Any  # to mypy


class LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, bits: int):
        self.bits = bits
        super().__init__(f"Lanes{bits}")


@register_model(LanesType)
class _Model(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, kind: LanesType):
        super().__init__(manager, kind, _vector(kind.bits))


def _vector(bits: int) -> Any:
    return ir.VectorType(ir.IntType(bits), BLOCK)


def _resize(builder: Any, value: Any, bits: int, signed: bool = True) -> Any:
    """Lanes, a mask or a plain integer as lanes of so many bits."""
    is_vector = isinstance(value.type, ir.VectorType)
    had, kind = (value.type.element.width, _vector(bits)) if is_vector else (value.type.width, ir.IntType(bits))
    if had != bits:
        value = (builder.trunc if had > bits else builder.sext if signed and had > 1 else builder.zext)(value, kind)
    if is_vector:
        return value
    first = builder.insert_element(_vector(bits)(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, _vector(32)(None))


def _call(builder: Any, name: str, *values: Any) -> Any:
    kind = values[0].type
    element = f"i{kind.element.width}" if isinstance(kind.element, ir.IntType) else kind.element.intrinsic_name
    signature = ir.FunctionType(kind, [kind] * len(values))
    function = cgutils.get_or_insert_function(builder.module, signature, f"llvm.{name}.v{BLOCK}{element}")
    return builder.call(function, values)


def _binary(function: Any, build: Callable[[Any, Any, Any], Any], gives_mask: bool = False) -> None:
    def widest(*kinds: Any) -> int:
        return max((kind.bits for kind in kinds if isinstance(kind, LanesType)), default=0)

    @type_callable(function)  # type: ignore[untyped-decorator]
    def typing(context: Any) -> Any:
        return lambda a, b: LanesType(1 if gives_mask else widest(a, b)) if widest(a, b) else None

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return build(builder, *(_resize(builder, value, widest(*signature.args)) for value in values))

    for kinds in [(LanesType, LanesType), (LanesType, types.Integer), (types.Integer, LanesType)]:
        lower_builtin(function, *kinds)(lower)


def _floor_divide(builder: Any, a: Any, b: Any) -> Any:
    """There is no vector integer division, but floats are exact enough for numbers half their size."""
    real = ir.VectorType(ir.DoubleType() if a.type.element.width > 16 else ir.FloatType(), BLOCK)
    quotient = builder.fdiv(builder.sitofp(a, real), builder.sitofp(b, real))
    return _resize(builder, builder.fptosi(_call(builder, "floor", quotient), _vector(32)), a.type.element.width)


def _capped_product(builder: Any, a: Any, b: Any) -> Any:
    bits = a.type.element.width
    product = builder.mul(_resize(builder, a, 2 * bits), _resize(builder, b, 2 * bits))
    return _saturate(builder, product, bits)


def _saturate(builder: Any, value: Any, bits: int) -> Any:
    had = value.type.element.width
    if had > bits:
        top = _resize(builder, ir.IntType(had)(2 ** (bits - 1) - 1), had)
        value = _call(builder, "smax", _call(builder, "smin", value, top), builder.not_(top))
    return _resize(builder, value, bits)


def _high_product(builder: Any, a: Any, b: Any) -> Any:
    bits = a.type.element.width
    product = builder.mul(*(_resize(builder, value, 2 * bits, signed=False) for value in (a, b)))
    return _resize(builder, builder.lshr(product, _resize(builder, ir.IntType(8)(bits), 2 * bits)), bits)


def excess(a: Lanes, b: Lanes) -> Lanes:
    """a - b, or 0 if b is more. Neither may be negative."""


def capped_sum(a: Lanes, b: Lanes) -> Lanes:
    """a + b, held at the ends of the lanes' range."""


def capped_difference(a: Lanes, b: Lanes) -> Lanes:
    """a - b, held at the ends of the lanes' range."""


def capped_product(a: Lanes, b: Lanes) -> Lanes:
    """a * b, held at the ends of the lanes' range."""


def scale(a: Lanes, fraction: Lanes) -> Lanes:
    """a * fraction // 2**bits, with both read as unsigned."""


for _name, _method in {"add": "add", "sub": "sub", "mul": "mul", "and_": "and_", "or_": "or_"}.items():
    _binary(getattr(operator, _name), getattr(ir.IRBuilder, _method))
    _binary(getattr(operator, f"i{_name}".rstrip("_")), getattr(ir.IRBuilder, _method))
_binary(operator.xor, ir.IRBuilder.xor)
_binary(operator.rshift, ir.IRBuilder.lshr)  # unsigned, for hashes
_binary(operator.floordiv, _floor_divide)
_binary(capped_product, _capped_product)
_binary(scale, _high_product)
for _function, _name in {
    min: "smin",
    max: "smax",
    excess: "usub.sat",
    capped_sum: "sadd.sat",
    capped_difference: "ssub.sat",
}.items():
    _binary(_function, lambda builder, a, b, name=_name: _call(builder, name, a, b))  # type: ignore[misc]
for _name, _sign in {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}.items():
    _binary(getattr(operator, _name), lambda builder, a, b, s=_sign: builder.icmp_signed(s, a, b), True)  # type: ignore[misc]


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    rows = context.make_array(signature.args[0])(context, builder, values[0])
    row, lane = (context.cast(builder, values[n], signature.args[n], types.intp) for n in (1, 2))
    if context.enable_boundscheck:
        height, width = cgutils.unpack_tuple(builder, rows.shape)
        cgutils.do_boundscheck(context, builder, row, height)
        cgutils.do_boundscheck(context, builder, builder.add(lane, lane.type(BLOCK - 1)), width)
    start = builder.gep(rows.data, [builder.add(builder.mul(row, row.type(LANES)), lane)])
    return builder.bitcast(start, _vector(signature.args[0].dtype.bitwidth).as_pointer())


@intrinsic  # type: ignore[untyped-decorator]
def get(typing: Any, rows: Any, row: Any, lane: Any) -> Any:
    """The block of a row that starts at a lane."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values), align=1)

    return LanesType(rows.dtype.bitwidth)(rows, row, lane), lower


@intrinsic  # type: ignore[untyped-decorator]
def put(typing: Any, rows: Any, row: Any, lane: Any, value: Any) -> Any:
    """Write that block. A mask becomes 0 or 1, and a value too wide for the row is held at its ends."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        fit = _saturate if isinstance(value, LanesType) else _resize
        block = fit(builder, values[3], rows.dtype.bitwidth)
        builder.store(block, _address(context, builder, signature, values), align=1)

    return types.none(rows, row, lane, value), lower


@intrinsic  # type: ignore[untyped-decorator]
def where(typing: Any, mask: Any, yes: Any, no: Any) -> Any:
    bits = max(getattr(yes, "bits", 0), getattr(no, "bits", 0))

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(values[0], *(_resize(builder, value, bits) for value in values[1:]))

    return LanesType(bits)(mask, yes, no), lower


@intrinsic  # type: ignore[untyped-decorator]
def wide(typing: Any, value: Any) -> Any:
    """The same numbers in 32 bits."""
    return LanesType(32)(value), lambda context, builder, signature, values: _resize(builder, values[0], 32)


@intrinsic  # type: ignore[untyped-decorator]
def flags(typing: Any, mask: Any) -> Any:
    """A mask as an integer with a bit for each lane: 0 if it is off in all of them."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(values[0], ir.IntType(BLOCK)), ir.IntType(64))

    return types.uint64(mask), lower

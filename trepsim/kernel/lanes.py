"""A numba type for one number in each of a block of fights, held in vector registers.

Rules written on it read like rules for one fight, and always compile to vector instructions: nothing is
widened to 64 bits, and nothing depends on what LLVM's loop vectoriser makes of a loop. Arithmetic keeps the
width of its widest operand, a plain integer stands for itself in every lane, and a comparison gives a mask.
Use a mask before the next branch or loop: LLVM takes one apart lane by lane to carry it across.
"""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

Lanes = Any  # to mypy
intrinsic: Callable[[Callable[..., Any]], Any] = extending.intrinsic


class LanesType(types.Type):  # type: ignore[misc]
    def __init__(self, count: int, bits: int):
        self.count, self.bits, self.vector = count, bits, ir.VectorType(ir.IntType(bits), count)
        super().__init__(f"Lanes{count}x{bits}")


extending.register_model(LanesType)(lambda manager, kind: extending.models.PrimitiveModel(manager, kind, kind.vector))


def _widest(*kinds: Any) -> Any:
    return max((kind for kind in kinds if isinstance(kind, LanesType)), key=lambda k: k.bits, default=None)


def _cast(builder: Any, value: Any, like: Any, bits: int = 0) -> Any:
    """Lanes, a mask or a plain integer as a vector like another, or with as many lanes of other bits."""
    element, is_vector = ir.IntType(bits or like.element.width), isinstance(value.type, ir.VectorType)
    vector, had = ir.VectorType(element, like.count), (value.type.element if is_vector else value.type).width
    if had != element.width:
        resize = builder.trunc if had > element.width else builder.sext if had > 1 else builder.zext
        value = resize(value, vector if is_vector else element)
    if is_vector:
        return value
    first = builder.insert_element(vector(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), like.count)(None))


def _call(name: str, builder: Any, *values: Any) -> Any:
    kind = values[0].type
    name = f"llvm.{name}.v{kind.count}{kind.element.intrinsic_name}"
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(kind, [kind] * len(values)), name)
    return builder.call(function, values)


def saturate(builder: Any, value: Any, bits: int) -> Any:
    if value.type.element.width > bits:
        top = _cast(builder, ir.IntType(64)(2 ** (bits - 1) - 1), value.type)
        value = _call("smax", builder, _call("smin", builder, value, top), builder.not_(top))
    return _cast(builder, value, value.type, bits)


def _binary(build: Callable[..., Any], gives_mask: bool = False) -> Callable[[Any], Any]:
    """Teach numba a function of two operands, at least one of them lanes."""

    def result(a: Any, b: Any) -> Any:
        kind = _widest(a, b)
        return LanesType(kind.count, 1) if kind and gives_mask else kind

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return build(builder, *(_cast(builder, value, _widest(*signature.args).vector) for value in values))

    def register(function: Any) -> Any:
        extending.type_callable(function)(lambda context: result)
        for kinds in [(LanesType, LanesType), (LanesType, types.Integer), (types.Integer, LanesType)]:
            extending.lower_builtin(function, *kinds)(lower)
        return function

    return register


def _floor_divide(builder: Any, a: Any, b: Any) -> Any:
    """There is no vector integer division, but floats are exact enough for numbers half their size."""
    real = ir.VectorType(ir.DoubleType() if a.type.element.width > 16 else ir.FloatType(), a.type.count)
    quotient = _call("floor", builder, builder.fdiv(builder.sitofp(a, real), builder.sitofp(b, real)))
    return _cast(builder, builder.fptosi(quotient, ir.VectorType(ir.IntType(32), real.count)), a.type)


def _capped(name: str, builder: Any, a: Any, b: Any) -> Any:
    """The widest lanes have room for any two values, and processors can't cap theirs cheaply."""
    return _call(f"s{name}.sat", builder, a, b) if a.type.element.width < 32 else getattr(builder, name)(a, b)


def _capped_product(builder: Any, a: Any, b: Any) -> Any:
    bits = a.type.element.width
    return saturate(builder, builder.mul(*(_cast(builder, value, a.type, 2 * bits) for value in (a, b))), bits)


def _high_product(builder: Any, a: Any, b: Any) -> Any:
    """Each pair of lanes is one wide lane: multiplying its halves where they lie saves all shuffling."""
    bits = a.type.element.width
    pairs = ir.VectorType(ir.IntType(2 * bits), a.type.count // 2)
    shift, low = (_cast(builder, ir.IntType(64)(number), pairs) for number in (bits, 2**bits - 1))
    x, y = builder.bitcast(a, pairs), builder.bitcast(b, pairs)
    evens = builder.mul(builder.and_(x, low), builder.and_(y, low))
    odds = builder.mul(builder.lshr(x, shift), builder.lshr(y, shift))
    return builder.bitcast(builder.or_(builder.lshr(evens, shift), builder.and_(odds, builder.not_(low))), a.type)


def _compare(sign: str, builder: Any, a: Any, b: Any) -> Any:
    return builder.icmp_signed(sign, a, b)


for _name in ("add", "sub", "mul", "and_", "or_", "xor"):
    _binary(getattr(ir.IRBuilder, _name))(getattr(operator, _name))
    _binary(getattr(ir.IRBuilder, _name))(getattr(operator, f"i{_name}".rstrip("_")))
for _name, _sign in {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}.items():
    _binary(partial(_compare, _sign), gives_mask=True)(getattr(operator, _name))
_binary(ir.IRBuilder.lshr)(operator.rshift)  # unsigned, for hashes
_binary(_floor_divide)(operator.floordiv)
_binary(partial(_call, "smin"))(min)
_binary(partial(_call, "smax"))(max)


@_binary(partial(_call, "usub.sat"))
def excess(a: Lanes, b: Lanes) -> Lanes:
    """a - b, or 0 if b is more. Neither may be negative."""


@_binary(partial(_capped, "add"))
def capped_sum(a: Lanes, b: Lanes) -> Lanes:
    """a + b, held at the ends of the lanes' range."""


@_binary(partial(_capped, "sub"))
def capped_difference(a: Lanes, b: Lanes) -> Lanes:
    """a - b, held likewise."""


@_binary(_capped_product)
def capped_product(a: Lanes, b: Lanes) -> Lanes:
    """a * b, held likewise."""


@_binary(_high_product)
def scale(a: Lanes, fraction: Lanes) -> Lanes:
    """a * fraction // 2**bits, with both read as unsigned."""


@intrinsic
def where(typing: Any, mask: Any, yes: Any, no: Any) -> Any:
    kind = _widest(yes, no)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(values[0], *(_cast(builder, value, kind.vector) for value in values[1:]))

    return kind(mask, yes, no), lower


@intrinsic
def like(typing: Any, other: Any, value: Any) -> Any:
    """A value as lanes of the same width as others. It must fit."""
    return other(other, value), lambda context, builder, _, values: _cast(builder, values[1], other.vector)


@intrinsic
def anywhere(typing: Any, mask: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        bits = builder.bitcast(values[0], ir.IntType(mask.count))
        return builder.icmp_unsigned("!=", bits, bits.type(0))

    return types.boolean(mask), lower


@intrinsic
def flags(typing: Any, mask: Any) -> Any:
    """A mask of up to 64 lanes as an integer with a bit for each."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.zext(builder.bitcast(values[0], ir.IntType(mask.count)), ir.IntType(64))

    return types.uint64(mask), lower

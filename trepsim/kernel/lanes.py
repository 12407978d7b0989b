"""A numba type for one number in each of a block of fights, held in vector registers.

Rules written on it read like rules for one fight, and always compile to vector instructions: nothing is
widened to 64 bits, and nothing depends on what LLVM's loop vectoriser makes of a loop. Arithmetic keeps the
width of its widest operand, a plain integer stands for itself in every lane, and a comparison gives a mask.
Use a mask before the next branch or loop: LLVM takes one apart lane by lane to carry it across.

An `intrinsic` is given the types of its arguments. It returns its signature, and `lower`, which writes its code.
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
        self.count = count
        self.bits = bits
        self.vector = ir.VectorType(ir.IntType(bits), count)
        super().__init__(f"Lanes{count}x{bits}")


def _model(manager: Any, kind: LanesType) -> Any:
    return extending.models.PrimitiveModel(manager, kind, kind.vector)


extending.register_model(LanesType)(_model)


def _widest(*kinds: Any) -> Any:
    vectors = [kind for kind in kinds if isinstance(kind, LanesType)]
    return max(vectors, key=lambda kind: kind.bits, default=None)


def _cast(builder: Any, value: Any, like: Any, bits: int = 0) -> Any:
    """Lanes, a mask or a plain integer as a vector like another, or with as many lanes of other bits."""
    element = ir.IntType(bits or like.element.width)
    vector = ir.VectorType(element, like.count)
    if isinstance(value.type, ir.VectorType):
        return _resize(builder, value, value.type.element.width, vector, element.width)
    number = _resize(builder, value, value.type.width, element, element.width)
    in_first_lane = builder.insert_element(vector(None), number, ir.IntType(32)(0))
    all_from_first = ir.VectorType(ir.IntType(32), like.count)(None)
    return builder.shuffle_vector(in_first_lane, in_first_lane, all_from_first)


def _resize(builder: Any, value: Any, old_bits: int, kind: Any, new_bits: int) -> Any:
    if old_bits == new_bits:
        return value
    if old_bits > new_bits:
        return builder.trunc(value, kind)
    is_mask = old_bits == 1
    return builder.zext(value, kind) if is_mask else builder.sext(value, kind)


def _call(name: str, builder: Any, *values: Any) -> Any:
    """One of LLVM's own functions, such as `smin`, on vectors of one kind."""
    kind = values[0].type
    name = f"llvm.{name}.v{kind.count}{kind.element.intrinsic_name}"
    function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(kind, [kind] * len(values)), name)
    return builder.call(function, values)


def saturate(builder: Any, value: Any, bits: int) -> Any:
    """A vector as lanes of so many bits, held at the ends of their range."""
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
        vector = _widest(*signature.args).vector
        return build(builder, *(_cast(builder, value, vector) for value in values))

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
    if a.type.element.width == 32:
        return getattr(builder, name)(a, b)
    return _call(f"s{name}.sat", builder, a, b)


def _capped_product(builder: Any, a: Any, b: Any) -> Any:
    bits = a.type.element.width
    wide_a, wide_b = (_cast(builder, value, a.type, 2 * bits) for value in (a, b))
    return saturate(builder, builder.mul(wide_a, wide_b), bits)


def _high_product(builder: Any, a: Any, b: Any) -> Any:
    """Each pair of lanes is one wide lane: multiplying its halves where they lie saves all shuffling."""
    bits = a.type.element.width
    pairs = ir.VectorType(ir.IntType(2 * bits), a.type.count // 2)
    shift = _cast(builder, ir.IntType(64)(bits), pairs)
    low = _cast(builder, ir.IntType(64)(2**bits - 1), pairs)
    x, y = builder.bitcast(a, pairs), builder.bitcast(b, pairs)
    evens = builder.mul(builder.and_(x, low), builder.and_(y, low))
    odds = builder.mul(builder.lshr(x, shift), builder.lshr(y, shift))
    high_halves = builder.or_(builder.lshr(evens, shift), builder.and_(odds, builder.not_(low)))
    return builder.bitcast(high_halves, a.type)


def _compare(sign: str, builder: Any, a: Any, b: Any) -> Any:
    return builder.icmp_signed(sign, a, b)


for _name in ("add", "sub", "mul", "and_", "or_", "xor"):
    _teach = _binary(getattr(ir.IRBuilder, _name))
    _teach(getattr(operator, _name))
    _teach(getattr(operator, f"i{_name}".rstrip("_")))  # as in `a += b`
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
    """`yes` in the lanes where a mask is on, and `no` in the others."""
    kind = _widest(yes, no)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.select(values[0], *(_cast(builder, value, kind.vector) for value in values[1:]))

    return kind(mask, yes, no), lower


@intrinsic
def like(typing: Any, other: Any, value: Any) -> Any:
    """A value as lanes of the same width as others. It must fit."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return _cast(builder, values[1], other.vector)

    return other(other, value), lower


@intrinsic
def anywhere(typing: Any, mask: Any) -> Any:
    """Whether a mask is on in any lane."""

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

"""Reading and writing a column, which has a row for each value and a lane for each fight."""

from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba import config, types
from numba.core import cgutils

from trepsim.kernel.lanes import LanesType, intrinsic, saturate

LANES = 256  # fights in a column: a small game's rows all fit in the processor's first cache
PROCESSOR = config.CPU_NAME or llvm.get_host_cpu_name()
FEATURES = llvm.get_host_cpu_features().flatten() if config.CPU_FEATURES is None else config.CPU_FEATURES
BLOCK = 64 if "+avx512bw" in FEATURES else 32  # lanes to work on at once: a vector register of the narrowest numbers
TABLE = types.int32[:, ::1]  # numba's type for code, meters and records


def rows_type(bits: int) -> Any:
    return getattr(types, f"int{bits}")[:, ::1]


def _address(context: Any, builder: Any, kind: Any, rows: Any, row: Any, lane: Any, count: int) -> Any:
    """Of so many lanes. Unlike numba's indexing, this knows how far apart rows are."""
    rows = context.make_array(kind)(context, builder, rows)
    row = builder.sext(row, cgutils.intp_t)
    lane = builder.sext(lane, cgutils.intp_t)
    if context.enable_boundscheck:
        height, width = cgutils.unpack_tuple(builder, rows.shape)
        cgutils.do_boundscheck(context, builder, row, height)
        cgutils.do_boundscheck(context, builder, builder.add(lane, lane.type(count - 1)), width)
    start = builder.gep(rows.data, [builder.add(builder.mul(row, row.type(LANES)), lane)])
    return builder.bitcast(start, ir.VectorType(ir.IntType(kind.dtype.bitwidth), count).as_pointer())


def _parts(builder: Any, kind: Any, value: Any) -> Any:
    return cgutils.unpack_tuple(builder, value) if isinstance(kind, types.BaseTuple) else [value]


@intrinsic
def get(typing: Any, rows: Any, row: Any, lane: Any) -> Any:
    """The block that starts at a lane: of one row, or of each of a tuple of them."""
    return _load(BLOCK, rows, row, lane)


@intrinsic
def get_many(typing: Any, rows: Any, row: Any, lane: Any) -> Any:
    """Likewise, but as many lanes as `many` says."""
    return _load(_many(rows), rows, row, lane)


@intrinsic
def get_like(typing: Any, other: Any, rows: Any, row: Any, lane: Any) -> Any:
    """Likewise, but as many lanes as another value has."""
    loading, lower_load = _load(other.count, rows, row, lane)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return lower_load(context, builder, signature, values[1:])

    return loading.return_type(other, rows, row, lane), lower


@intrinsic
def many(typing: Any, rows: Any) -> Any:
    """Four registers' worth of lanes: enough to keep the processor busy."""
    return types.int64(rows), lambda *_: ir.IntType(64)(_many(rows))


def _many(rows: Any) -> int:
    return int(4 * BLOCK * 8 // rows.dtype.bitwidth)


def _load(count: int, rows: Any, row: Any, lane: Any) -> Any:
    """The signature and the code of reading so many lanes."""
    one = LanesType(count, rows.dtype.bitwidth)
    are_several = isinstance(row, types.BaseTuple)

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array, numbers, first_lane = values
        loaded = [
            builder.load(_address(context, builder, rows, array, number, first_lane, count), align=1)
            for number in _parts(builder, row, numbers)
        ]
        return context.make_tuple(builder, signature.return_type, loaded) if are_several else loaded[0]

    result = types.UniTuple(one, len(row)) if are_several else one
    return result(rows, row, lane), lower


@intrinsic
def put(typing: Any, rows: Any, row: Any, lane: Any, value: Any) -> Any:
    """Write a block, or a tuple of them. A mask becomes 0 or 1, and a value too wide is held at the row's ends."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        array, numbers, first_lane, blocks = values
        for number, block in zip(_parts(builder, row, numbers), _parts(builder, value, blocks), strict=True):
            to = _address(context, builder, rows, array, number, first_lane, block.type.count)
            builder.store(saturate(builder, block, rows.dtype.bitwidth), to, align=1)

    return types.none(rows, row, lane, value), lower


@intrinsic
def move(typing: Any, rows: Any, lane: Any, other_rows: Any, other_lane: Any, count: Any) -> Any:
    """Copy one lane of the first so many rows to a lane of some other rows."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        from_array, from_lane, to_array, to_lane, height = values
        with cgutils.for_range(builder, height) as loop:
            source = _address(context, builder, rows, from_array, loop.index, from_lane, 1)
            to = _address(context, builder, other_rows, to_array, loop.index, to_lane, 1)
            builder.store(builder.load(source), to)

    return types.none(rows, types.intp, other_rows, types.intp, types.intp), lower


@intrinsic
def call(typing: Any, address: Any, rows: Any, meters: Any, kept: Any) -> Any:
    """Run generated code on a column."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arrays = zip(signature.args[1:], values[1:], strict=True)
        data = [context.make_array(kind)(context, builder, array).data for kind, array in arrays]
        function = ir.FunctionType(ir.IntType(64), [pointer.type for pointer in data])
        return builder.call(builder.inttoptr(values[0], function.as_pointer()), data)

    return types.int64(address, rows, meters, kept), lower

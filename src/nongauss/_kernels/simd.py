"""Fixed-width vectors for numba kernels, written in LLVM's target-independent vector operations.

A vector lives in registers and supports ``+ - * /``. It may be wider than the hardware's
registers: LLVM then splits it, which unrolls the loop around it. ``lanes`` must be a constant
(a literal or a module-level integer). Offsets count elements of a C-contiguous array as if it were
flat, and are not checked. A mask is an integer with one bit per lane, so it covers up to 64 lanes.

Each operation is a numba intrinsic: a function from argument types to a signature and a function
that emits LLVM IR. Callers omit the first parameter, which is numba's typing context.
"""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils, codegen, config
from numba.extending import intrinsic, models, overload, register_model

_FEATURES = config.CPU_FEATURES  # type: ignore[attr-defined]
if _FEATURES is None:
    _FEATURES = codegen.get_host_cpu_features()
REGISTER_BYTES = 64 if "+avx512bw" in _FEATURES else 32 if "+avx2" in _FEATURES else 16
"""The width of a vector register: AVX-512, AVX2, or else SSE2 and NEON."""

_I32, _I64 = ir.IntType(32), ir.IntType(64)


class Vector(types.Type):
    """The numba type of `lanes` numbers of one `dtype`."""

    def __init__(self, dtype: Any, lanes: int) -> None:
        self.dtype, self.lanes = dtype, lanes
        super().__init__(f"Vector({dtype}, {lanes})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.lanes))


def _define_operation(typer: Callable[..., Any]) -> Any:
    return intrinsic(prefer_literal=True)(typer)


def _call_llvm(builder: Any, name: str, result_type: Any, *args: Any) -> Any:
    """Call the LLVM intrinsic `name` that is overloaded on its last argument, a float vector."""
    vector = args[-1].type
    name = f"llvm.{name}.v{vector.count}{vector.element.intrinsic_name}"
    function_type = ir.FunctionType(result_type, [arg.type for arg in args])
    function = cgutils.get_or_insert_function(builder.module, function_type, name)
    flags = ("reassoc", "nnan", "nsz") if "reduce" in name else ()
    return builder.call(function, args, fastmath=flags)


def _compute_address(context: Any, builder: Any, signature: Any, args: Any, vector: Vector) -> Any:
    """Return a pointer to the vector at the offset ``args[1]`` of the array ``args[0]``."""
    data = context.make_array(signature.args[0])(context, builder, args[0]).data
    pointer_type = context.get_value_type(vector).as_pointer()
    return builder.bitcast(builder.gep(data, [args[1]]), pointer_type)


def _shuffle_lanes(builder: Any, vector: Any, indices: Sequence[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_I32, len(indices))(list(indices)))


def _broadcast_value(builder: Any, value: Any, lanes: int) -> Any:
    vector = builder.insert_element(ir.VectorType(value.type, lanes)(None), value, _I32(0))
    return _shuffle_lanes(builder, vector, [0] * lanes)


@_define_operation
def load_vector(_: Any, array: Any, offset: Any, lanes: Any) -> Any:
    """Return ``array.flat[offset : offset + lanes]`` as a vector."""
    if array.layout != "C":
        return None
    vector = Vector(array.dtype, lanes.literal_value)
    return vector(array, types.intp, lanes), lambda context, builder, signature, args: builder.load(
        _compute_address(context, builder, signature, args, vector), align=1
    )


@_define_operation
def load_partial_vector(_: Any, array: Any, offset: Any, count: Any, lanes: Any) -> Any:
    """Like `load_vector`, but lanes from `count` on are zero and their memory is not read."""
    if array.layout != "C":
        return None
    vector = Vector(array.dtype, lanes.literal_value)

    def emit_ir(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        result_type = context.get_value_type(vector)
        lane_indices = ir.VectorType(_I64, vector.lanes)(list(range(vector.lanes)))
        counts = _broadcast_value(builder, args[2], vector.lanes)
        mask = builder.icmp_signed("<", lane_indices, counts)
        address = _compute_address(context, builder, signature, args, vector)
        zeros = result_type(None)
        return _call_llvm(builder, "masked.load", result_type, address, _I32(1), mask, zeros)

    return vector(array, types.intp, types.intp, lanes), emit_ir


@_define_operation
def store_vector(_: Any, array: Any, offset: Any, vector: Any) -> Any:
    """Write a vector to ``array.flat[offset:]``."""
    if array.layout != "C" or array.dtype != vector.dtype:
        return None

    def emit_ir(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _compute_address(context, builder, signature, args, vector), align=1)

    return types.none(array, types.intp, vector), emit_ir


@_define_operation
def splat_scalar(_: Any, value: Any, lanes: Any) -> Any:
    """Return a vector with `value` in every lane."""
    vector = Vector(types.unliteral(value), lanes.literal_value)
    return vector(vector.dtype, lanes), lambda context, builder, signature, args: _broadcast_value(
        builder, args[0], vector.lanes
    )


def _define_binary_operation(emit_ir: Callable[..., Any]) -> Any:
    """Define an operation on two float vectors of one type from ``emit_ir(builder, a, b)``."""
    return _define_operation(
        lambda _, a, b: (a(a, a), lambda context, builder, signature, args: emit_ir(builder, *args))
    )


def _define_extremum(symbol: str) -> Any:
    return _define_binary_operation(
        lambda builder, a, b: builder.select(builder.fcmp_ordered(symbol, a, b), a, b)
    )


minimum, maximum = _define_extremum("<"), _define_extremum(">")


def _register_operator(symbol: Any, instruction: str) -> None:
    apply = _define_binary_operation(lambda builder, a, b: getattr(builder, instruction)(a, b))
    overload(symbol)(lambda a, b: (lambda a, b: apply(a, b)) if isinstance(a, Vector) else None)


_register_operator(operator.add, "fadd")
_register_operator(operator.iadd, "fadd")
_register_operator(operator.sub, "fsub")
_register_operator(operator.mul, "fmul")
_register_operator(operator.truediv, "fdiv")


def _make_llvm_emitter(name: str) -> Callable[..., Any]:
    """Return an emitter for an LLVM intrinsic whose arguments and result have one type."""
    return lambda context, builder, signature, args: _call_llvm(builder, name, args[0].type, *args)


@_define_operation
def multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    """Return ``a * b + c``, fused where the hardware has FMA."""
    return a(a, a, a), _make_llvm_emitter("fmuladd")


def _define_unary_operation(name: str) -> Any:
    return _define_operation(lambda _, a: (a(a), _make_llvm_emitter(name)))


absolute, sqrt, round_nearest = map(_define_unary_operation, ["fabs", "sqrt", "rint"])


@_define_operation
def select_less(_: Any, a: Any, b: Any, if_true: Any, if_false: Any) -> Any:
    """Return ``if_true if a < b else if_false`` in each lane."""

    def emit_ir(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", *args[:2]), *args[2:])

    return if_true(a, a, if_true, if_true), emit_ir


def _define_reduction(name: str) -> Any:
    """Define an operation from a float vector without NaN to a scalar."""

    def emit_ir(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        element = args[0].type.element
        initial = [element(0)] if name == "fadd" else []
        return _call_llvm(builder, f"vector.reduce.{name}", element, *initial, *args)

    return _define_operation(lambda _, a: (a.dtype(a), emit_ir))


reduce_max, reduce_sum = map(_define_reduction, ["fmax", "fadd"])


def _define_comparison(symbol: str) -> Any:
    """Define an operation from two float or integer vectors to a mask."""

    def emit_ir(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        vector = signature.args[0]
        compare = builder.fcmp_ordered if vector.dtype in types.real_domain else builder.icmp_signed
        return builder.zext(builder.bitcast(compare(symbol, *args), ir.IntType(vector.lanes)), _I64)

    return _define_operation(lambda _, a, b: (types.int64(a, a), emit_ir))


compare_less, compare_equal = map(_define_comparison, ["<", "=="])


@_define_operation
def find_first_lane(_: Any, mask: Any) -> Any:
    """Return the lowest lane set in a non-zero mask. ``mask &= mask - 1`` clears it."""
    return types.int64(types.int64), lambda context, builder, signature, args: builder.cttz(
        args[0], cgutils.true_bit
    )


@_define_operation
def count_lanes(_: Any, mask: Any) -> Any:
    """Return the number of lanes set in a mask."""
    return types.int64(types.int64), lambda context, builder, signature, args: builder.ctpop(*args)


@_define_operation
def add_pair_products(_: Any, a: Any, b: Any, c: Any) -> Any:
    """Return ``a[0] * b[0] + a[1] * b[1] + c`` in each int32 lane, read as two int16 in a and b."""

    def emit_ir(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        count = 2 * a.lanes
        narrow, wide = ir.VectorType(ir.IntType(16), count), ir.VectorType(_I32, count)
        products = builder.mul(*(builder.sext(builder.bitcast(v, narrow), wide) for v in args[:2]))
        pairs = (_shuffle_lanes(builder, products, range(start, count, 2)) for start in (0, 1))
        return builder.add(builder.add(*pairs), args[2])

    return a(a, a, a), emit_ir


@_define_operation
def to_float32(_: Any, a: Any) -> Any:
    """Convert a vector of integers."""
    vector = Vector(types.float32, a.lanes)
    return vector(a), lambda context, builder, signature, args: builder.sitofp(
        args[0], context.get_value_type(vector)
    )


@_define_operation
def to_int16(_: Any, a: Any) -> Any:
    """Convert a vector of floats that are integers within the range of int16."""
    vector = Vector(types.int16, a.lanes)
    return vector(a), lambda context, builder, signature, args: builder.fptosi(
        args[0], context.get_value_type(vector)
    )

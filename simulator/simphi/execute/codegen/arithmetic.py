"""IR operators as LLVM instructions, on scalars or on vectors.

Results equal numba's bit for bit. Inactive lanes hold garbage, so no input traps or gives poison.
"""

import importlib
import sys
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from llvmlite import binding, ir

from simphi.ir.nodes import Op
from simphi.ir.operators import BIT_COUNTS, COMPARISONS, EXACT_FUNCTIONS, LIBRARY_FUNCTIONS
from simphi.ir.types import Type

_PREDICATES = {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "==", "ne": "!="}
_FLOAT_INSTRUCTIONS = {"add": "fadd", "sub": "fsub", "mul": "fmul", "div": "fdiv", "neg": "fneg"}
_INTEGER_INSTRUCTIONS = {
    "add": "add",
    "sub": "sub",
    "mul": "mul",
    "and": "and_",
    "or": "or_",
    "xor": "xor",
}
# numba calls these as intrinsics and the rest by their C names. LLVM rewrites the two differently.
_INTRINSICS = frozenset({"exp", "exp2", "log", "log2", "log10", "pow", "sin", "cos"})
_BIT_COUNTS = {"popcount": "ctpop", "clz": "ctlz", "ctz": "cttz", "bswap": "bswap"}
_LONGEST_SQUARING = 0x10000  # numba hands larger integer exponents to pow()


@cache
def llvm_type(type: Type, lanes: int = 0) -> Any:
    """The type of a value in registers: a scalar if `lanes` is 0."""
    if type.is_vector:
        return llvm_type(Type.I32, type.size // 4)
    if type.is_float:
        scalar = ir.FloatType() if type is Type.F32 else ir.DoubleType()
    else:
        scalar = ir.IntType(1 if type is Type.BOOL else 8 * type.size)
    return ir.VectorType(scalar, lanes) if lanes else scalar


def constant(type: Any, value: int | float) -> Any:
    """A constant of an LLVM type, in every lane of a vector."""
    if isinstance(type, ir.VectorType):
        return ir.Constant(type, [constant(type.element, value)] * type.count)
    return ir.Constant(type, int(value) if isinstance(type, ir.IntType) else float(value))


def apply(builder: Any, op: Op, values: Sequence[Any]) -> Any:
    """The result of any operator but "index". Adds no basic blocks to the builder's function."""
    name, type = op.operator, op.operands[0].type
    if name == "cast":
        return _cast(builder, values[0], type, op.type)
    if name == "select":
        return builder.select(*values)
    if name == "trips":
        return _trips(builder, *values)
    if name == "powi":
        power = _power_function(builder.module, type)
        return _lane_by_lane(builder, values, lambda lane: builder.call(power, lane))
    if name in COMPARISONS:
        return _compare(builder, name, type, *values)
    if name in ("min", "max"):
        a, b = values
        return builder.select(_compare(builder, "lt" if name == "min" else "gt", type, b, a), b, a)
    if type.is_float:
        return _float_operation(builder, name, type, values)
    return _integer_operation(builder, name, type, values)


def fused(builder: Any, type: Type, values: Sequence[Any]) -> Any:
    """A product of two plus a third, rounded once."""
    return _intrinsic(builder, "fma", type, values)


def with_overflow(builder: Any, op: Op, values: Sequence[Any]) -> tuple[Any, Any]:
    """A signed sum, difference or product, and whether it has overflowed."""
    lanes, type = _lanes(values[0]), values[0].type
    suffix = f"v{lanes}" * bool(lanes) + f"i{8 * op.type.size}"
    symbol = f"llvm.s{op.operator}.with.overflow.{suffix}"
    both = ir.LiteralStructType([type, llvm_type(Type.BOOL, lanes)])
    function = builder.module.globals.get(symbol) or ir.Function(
        builder.module, ir.FunctionType(both, [type, type]), symbol
    )
    result = builder.call(function, values)
    return builder.extract_value(result, 0), builder.extract_value(result, 1)


def _lanes(value: Any) -> int:
    return int(value.type.count) if isinstance(value.type, ir.VectorType) else 0


def _compare(builder: Any, name: str, type: Type, a: Any, b: Any) -> Any:
    """Compares a value with another, or with a Python number."""
    if isinstance(b, int | float):
        b = constant(a.type, b)
    if type.is_float:
        compare = builder.fcmp_unordered if name == "ne" else builder.fcmp_ordered
    else:
        compare = builder.icmp_signed if type.is_signed else builder.icmp_unsigned
    return compare(_PREDICATES[name], a, b)


def _negate(builder: Any, value: Any) -> Any:
    return builder.sub(constant(value.type, 0), value)


class _Freeze(ir.Instruction):
    """LLVM's `freeze`, which llvmlite lacks: poison becomes whatever the hardware gave."""

    def descr(self, buf: list[str]) -> None:
        buf.append(f"freeze {self.type} {self.operands[0].get_reference()}\n")


def _cast(builder: Any, value: Any, source: Type, target: Type) -> Any:
    result = llvm_type(target, _lanes(value))
    if result == value.type:
        return value
    if target is Type.BOOL:
        return _compare(builder, "ne", source, value, 0)
    if source.is_float and target.is_float:
        return (builder.fpext if target is Type.F64 else builder.fptrunc)(value, result)
    if target.is_float:
        return (builder.sitofp if source.is_signed else builder.uitofp)(value, result)
    if source.is_float:
        if target.size < 4:  # wrap as scalar code does; vector code would saturate
            return builder.trunc(_cast(builder, value, source, Type.I32), result)
        converted = (builder.fptosi if target.is_signed else builder.fptoui)(value, result)
        frozen = _Freeze(builder.block, result, "freeze", [converted])
        builder._insert(frozen)
        return frozen
    if target.size < source.size:
        return builder.trunc(value, result)
    return (builder.sext if source.is_signed else builder.zext)(value, result)


def _integer_operation(builder: Any, name: str, type: Type, values: Sequence[Any]) -> Any:
    a = values[0]
    if name == "neg":
        return _negate(builder, a)
    if name == "not":
        return builder.xor(a, constant(a.type, 1 if type is Type.BOOL else -1))
    if name == "abs":
        return builder.select(_compare(builder, "lt", type, a, 0), _negate(builder, a), a)
    if name in BIT_COUNTS:
        suffix = f"v{_lanes(a)}" * bool(_lanes(a)) + f"i{8 * type.size}"
        may_be_zero = [ir.Constant(ir.IntType(1), 0)] * (name in ("clz", "ctz"))
        return _call_pure(builder, f"llvm.{_BIT_COUNTS[name]}.{suffix}", [a, *may_be_zero])
    b = values[1]
    if name in ("shl", "shr"):
        right = builder.ashr if type.is_signed else builder.lshr
        count = builder.and_(b, constant(b.type, 8 * type.size - 1))
        return (builder.shl if name == "shl" else right)(a, count)
    if name in ("floordiv", "mod"):
        return _integer_divmod(builder, type, a, b)[name == "mod"]
    if name in ("quot", "rem"):
        return _truncating_divmod(builder, type, a, b)[name == "rem"]
    return getattr(builder, _INTEGER_INSTRUCTIONS[name])(a, b)


def _truncating_divmod(builder: Any, type: Type, a: Any, b: Any) -> tuple[Any, Any]:
    zero, one = constant(a.type, 0), constant(a.type, 1)
    b = builder.select(_compare(builder, "eq", type, b, 0), one, b)
    if not type.is_signed:
        return builder.udiv(a, b), builder.urem(a, b)
    lowest = _compare(builder, "eq", type, a, -(1 << (8 * type.size - 1)))
    overflows = builder.and_(lowest, _compare(builder, "eq", type, b, -1))
    a = builder.select(overflows, zero, a)  # numba gives (0, 0)
    return builder.sdiv(a, b), builder.srem(a, b)


def _integer_divmod(builder: Any, type: Type, a: Any, b: Any) -> tuple[Any, Any]:
    quotient, remainder = _truncating_divmod(builder, type, a, b)
    one = constant(a.type, 1)
    rounded_up = builder.and_(
        _compare(builder, "ne", type, remainder, 0),
        _compare(builder, "lt", type, builder.xor(remainder, b), 0),
    )
    return (
        builder.select(rounded_up, builder.sub(quotient, one), quotient),
        builder.select(rounded_up, builder.add(remainder, b), remainder),
    )


def _trips(builder: Any, start: Any, stop: Any, step: Any) -> Any:
    zero, one = constant(step.type, 0), constant(step.type, 1)
    down = builder.icmp_signed("<", step, zero)
    low, high = builder.select(down, stop, start), builder.select(down, start, stop)
    stride = builder.select(down, _negate(builder, step), step)
    stride = builder.select(builder.icmp_signed("==", step, zero), one, stride)
    count = builder.add(builder.udiv(builder.sub(builder.sub(high, low), one), stride), one)
    return builder.select(builder.icmp_signed("<", low, high), count, zero)


def _float_operation(builder: Any, name: str, type: Type, values: Sequence[Any]) -> Any:
    if name in ("floordiv", "mod"):
        return _float_divmod(builder, type, *values)[name == "mod"]
    if name == "fmod":
        return builder.frem(*values)
    if name == "abs" or name in EXACT_FUNCTIONS:
        return _intrinsic(builder, "fabs" if name == "abs" else name, type, values)
    if name in LIBRARY_FUNCTIONS:
        return _lane_by_lane(builder, values, lambda lane: _library_call(builder, name, type, lane))
    return getattr(builder, _FLOAT_INSTRUCTIONS[name])(*values)


def _float_divmod(builder: Any, type: Type, a: Any, b: Any) -> tuple[Any, Any]:
    """Python's divmod, with NumPy's results for a divisor of 0."""
    zero, one = constant(a.type, 0), constant(a.type, 1)
    remainder = builder.frem(a, b)
    quotient = builder.fdiv(builder.fsub(a, remainder), b)
    inexact = _compare(builder, "ne", type, remainder, 0)
    b_negative = _compare(builder, "lt", type, b, 0)
    signs_differ = builder.xor(b_negative, _compare(builder, "lt", type, remainder, 0))
    rounded_up = builder.and_(inexact, signs_differ)
    quotient = builder.select(rounded_up, builder.fsub(quotient, one), quotient)
    remainder = builder.select(rounded_up, builder.fadd(remainder, b), remainder)
    signed_zero = builder.select(b_negative, constant(a.type, -0.0), zero)

    floor = _intrinsic(builder, "floor", type, [quotient])
    nearer_next = _compare(builder, "gt", type, builder.fsub(quotient, floor), 0.5)
    whole = builder.select(nearer_next, builder.fadd(floor, one), floor)
    zero_or_nan = builder.fdiv(builder.fmul(builder.fmul(quotient, quotient), a), b)
    whole = builder.select(builder.fcmp_ordered("!=", quotient, zero), whole, zero_or_nan)
    return (
        builder.select(_compare(builder, "eq", type, b, 0), builder.fdiv(a, b), whole),
        builder.select(inexact, remainder, signed_zero),
    )


def _call_pure(builder: Any, symbol: str, values: Sequence[Any]) -> Any:
    function = builder.module.globals.get(symbol)
    if function is None:
        signature = ir.FunctionType(values[0].type, [value.type for value in values])
        function = ir.Function(builder.module, signature, symbol)
        function.attributes.add("readnone")
        function.attributes.add("nounwind")
    return builder.call(function, values)


def _intrinsic(builder: Any, name: str, type: Type, values: Sequence[Any]) -> Any:
    vector = f"v{lanes}" if (lanes := _lanes(values[0])) else ""
    return _call_pure(builder, f"llvm.{name}.{vector}f{8 * type.size}", values)


def _library_call(builder: Any, name: str, type: Type, scalars: Sequence[Any]) -> Any:
    if name in _INTRINSICS:
        return _intrinsic(builder, name, type, scalars)
    suffix = "f" if type is Type.F32 else ""
    if name == "tgamma":  # numba brings its own, which differs from the C library's
        address = importlib.import_module("numba._helperlib").c_helpers["gamma" + suffix]
        name = "numba_gamma"
        binding.add_symbol(name + suffix, address)
    elif name == "hypot" and sys.platform == "win32":  # whose C library has no hypotf
        name = "_hypot"
    return _call_pure(builder, name + suffix, scalars)


def _lane_by_lane(
    builder: Any, values: Sequence[Any], compute: Callable[[Sequence[Any]], Any]
) -> Any:
    if not _lanes(values[0]):
        return compute(values)
    result = constant(values[0].type, 0)
    for number in range(_lanes(values[0])):
        lane = ir.Constant(ir.IntType(32), number)
        scalar = compute([builder.extract_element(value, lane) for value in values])
        result = builder.insert_element(result, scalar, lane)
    return result


def _power_function(module: Any, type: Type) -> Any:
    """The module's function that raises a scalar to an int64 power by repeated squaring."""
    symbol = f"simphi.powi.{type}"
    if symbol in module.globals:
        return module.globals[symbol]
    scalar, i64 = llvm_type(type), llvm_type(Type.I64)
    function = ir.Function(module, ir.FunctionType(scalar, [scalar, i64]), symbol)
    function.linkage = "internal"
    base, exponent = function.args
    builder = ir.IRBuilder(function.append_basic_block())
    negative = _compare(builder, "lt", Type.I64, exponent, 0)
    magnitude = builder.select(negative, _negate(builder, exponent), exponent)
    if not type.is_float:
        fraction = _compare(
            builder, "ne", type, _integer_operation(builder, "abs", type, [base]), 1
        )
        with builder.if_then(builder.and_(negative, fraction)):
            lowest = constant(scalar, -(1 << (8 * type.size - 1)))
            is_zero = _compare(builder, "eq", type, base, 0)
            builder.ret(builder.select(is_zero, lowest, constant(scalar, 0)))
    with builder.if_then(_compare(builder, "gt", Type.U64, magnitude, _LONGEST_SQUARING)):
        wide = [_cast(builder, base, type, Type.F64), _cast(builder, exponent, Type.I64, Type.F64)]
        builder.ret(_cast(builder, _intrinsic(builder, "pow", Type.F64, wide), Type.F64, type))
    power = _square_and_multiply(builder, builder.fmul if type.is_float else builder.mul, magnitude)
    if type.is_float:
        power = builder.select(negative, builder.fdiv(constant(scalar, 1), power), power)
    builder.ret(power)
    return function


def _square_and_multiply(builder: Any, multiply: Callable[[Any, Any], Any], exponent: Any) -> Any:
    """The first argument of the builder's function, raised to an unsigned power."""
    base, entry = builder.function.args[0], builder.block
    loop, done = builder.append_basic_block(), builder.append_basic_block()
    builder.branch(loop)
    builder.position_at_end(loop)
    product, square, bits = (builder.phi(value.type) for value in (base, base, exponent))
    odd = builder.trunc(bits, ir.IntType(1))
    result = builder.select(odd, multiply(product, square), product)
    bits_left = builder.lshr(bits, constant(bits.type, 1))
    for phi, first, following in (
        (product, constant(base.type, 1), result),
        (square, base, multiply(square, square)),
        (bits, exponent, bits_left),
    ):
        phi.add_incoming(first, entry)
        phi.add_incoming(following, loop)
    builder.cbranch(_compare(builder, "ne", Type.U64, bits_left, 0), loop, done)
    builder.position_at_end(done)
    return result

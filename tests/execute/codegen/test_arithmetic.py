"""Each operator, as scalar and as vector code, against numba or NumPy on awkward values."""

import ctypes
import itertools
import math

import numba
import numpy as np
import pytest
from llvmlite import binding, ir

from simphi.diagnostics import Position
from simphi.execute.codegen.arithmetic import apply, llvm_type
from simphi.ir.nodes import Op, Var
from simphi.ir.operators import COMPARISONS, EXACT_FUNCTIONS, LIBRARY_FUNCTIONS
from simphi.ir.types import Type

LANES = 4
NUMBERS = [type for type in Type if not (type is Type.POINTER or type.is_vector)]
lanes = pytest.mark.parametrize("lanes", [0, LANES])
floats = pytest.mark.parametrize("type", [Type.F32, Type.F64], ids=str)


def awkward(type):
    if type is Type.BOOL:
        return np.array([False, True])
    if type.is_float:
        finite = [0.0, 0.1, 0.5, 1.0, 1.5, 2.5, 7.0, 1e-40, 1e30]
        return np.array([*finite, *(-x for x in finite), np.inf, -np.inf, np.nan], type.dtype)
    limits = np.iinfo(type.dtype)
    ends = np.array([limits.min, limits.max], type.dtype)
    return np.concatenate([np.array([0, 1, 2, 3, 7, 100, -1, -2, -7]).astype(type.dtype), ends])


def combinations(*columns):
    return [np.ascontiguousarray(grid.ravel()) for grid in np.meshgrid(*columns)]


def evaluate(name, result, arrays, lanes):
    """Compiles one operator and applies it to each element, or each group of `lanes`."""
    types = [Type(str(array.dtype)) for array in arrays]
    module = ir.Module()
    signature = ir.FunctionType(ir.VoidType(), [ir.PointerType()] * (len(arrays) + 1))
    function = ir.Function(module, signature, "step")
    builder = ir.IRBuilder(function.append_basic_block())
    values = []
    for pointer, type in zip(function.args[1:], types, strict=True):
        stored = llvm_type(Type.U8 if type is Type.BOOL else type, lanes)
        value = builder.load(pointer, typ=stored, align=1)
        values.append(builder.trunc(value, llvm_type(type, lanes)))
    op = Op(result, name, tuple(Var(type, "x") for type in types), Position("test"))
    value = apply(builder, op, values)
    if result is Type.BOOL:
        value = builder.zext(value, llvm_type(Type.U8, lanes))
    builder.store(value, function.args[0], align=1)
    builder.ret_void()
    assert len(function.blocks) == 1

    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    parsed = binding.parse_assembly(str(module))
    parsed.verify()
    machine = binding.Target.from_default_triple().create_target_machine(jit=True)
    engine = binding.create_mcjit_compiler(parsed, machine)
    prototype = ctypes.CFUNCTYPE(None, *[ctypes.c_void_p] * len(function.args))
    step = prototype(engine.get_function_address("step"))
    count = len(arrays[0])
    padded = [np.resize(array, count + LANES) for array in (np.zeros(1, result.dtype), *arrays)]
    for start in range(0, count, lanes or 1):
        step(*(array[start:].ctypes.data for array in padded))
    return padded[0][:count]


def assert_identical(actual, expected, name):
    expected = np.asarray(expected).astype(actual.dtype)
    np.testing.assert_array_equal(actual, expected, err_msg=name)
    numbers = expected == expected
    assert actual[numbers].tobytes() == expected[numbers].tobytes(), f"{name}: the sign of a zero"


@numba.njit(error_model="numpy")
def python_divmod(a, b):
    results = np.empty((2, len(a)), a.dtype)
    for i in range(len(a)):
        results[0, i], results[1, i] = a[i] // b[i], a[i] % b[i]
    return results


@numba.njit(error_model="numpy")
def python_power(a, b):
    results = np.empty_like(a)
    for i in range(len(a)):
        results[i] = a[i] ** b[i]
    return results


@lanes
@pytest.mark.parametrize("type", [Type.I64, Type.U64, Type.F32, Type.F64], ids=str)
def test_division_rounds_down_and_never_traps(type, lanes):
    a, b = combinations(awkward(type), awkward(type))
    defined = (b != 0) | type.is_float
    for name, expected in zip(("floordiv", "mod"), python_divmod(a, b), strict=True):
        assert_identical(evaluate(name, type, [a, b], lanes)[defined], expected[defined], name)


@lanes
@pytest.mark.parametrize("type", [Type.I64, Type.F32, Type.F64], ids=str)
def test_integer_powers(type, lanes):
    bases = np.append(awkward(type), type.dtype.type(1.00001))
    a, b = combinations(bases, np.array([0, 1, 2, 3, 13, 64, -1, -2, -5, 65536, 70001, -70001]))
    if type.is_float:  # numba raises where it would divide by zero
        defined = (b >= 0) | (abs(a) >= 1) | ((abs(a) >= 0.1) & (b >= -5))
    else:  # beyond its cut-off numba converts an overflowed float
        defined = (abs(b) <= 65536) | np.isin(a, (-1, 0, 1))
    a, b = a[defined], b[defined]
    assert_identical(evaluate("powi", type, [a, b], lanes), python_power(a, b), "powi")


@lanes
@pytest.mark.parametrize("type", [Type.BOOL, Type.I8, Type.U32, Type.I64, Type.F32], ids=str)
def test_comparisons_and_extremes(type, lanes):
    a, b = combinations(awkward(type), awkward(type))
    for name in COMPARISONS:
        expected = getattr(a, f"__{name}__")(b)
        assert_identical(evaluate(name, Type.BOOL, [a, b], lanes), expected, name)
    for function in (min, max):
        name = function.__name__
        assert_identical(evaluate(name, type, [a, b], lanes), list(map(function, a, b)), name)


@lanes
@pytest.mark.parametrize("type", [Type.I8, Type.U16, Type.I64, Type.U64], ids=str)
def test_integers_wrap_and_long_shifts_are_defined(type, lanes):
    a, b = combinations(awkward(type), awkward(type))
    count = b & type.dtype.type(8 * type.size - 1)
    binary = {"add": a + b, "sub": a - b, "mul": a * b, "and": a & b, "or": a | b, "xor": a ^ b}
    for name, expected in (binary | {"shl": a << count, "shr": a >> count}).items():
        assert_identical(evaluate(name, type, [a, b], lanes), expected, name)
    for name, expected in {"neg": -a, "not": ~a, "abs": abs(a)}.items():
        assert_identical(evaluate(name, type, [a], lanes), expected, name)


@lanes
@pytest.mark.parametrize("source", NUMBERS, ids=str)
def test_casts(source, lanes):
    values = awkward(source)
    for target in NUMBERS:
        defined = np.ones(len(values), bool)
        if source.is_float and target.is_integer:
            defined = (values < 100) & (values > (-100 if target.is_signed else -1))
        actual = evaluate("cast", target, [values], lanes)
        assert_identical(actual[defined], values[defined], f"to {target}")


@lanes
def test_trips_are_the_lengths_of_ranges(lanes):
    bounds = np.array([-7, -1, 0, 1, 6, 2**61])
    arrays = combinations(bounds, bounds, np.array([-(2**63), -3, -1, 0, 1, 2, 7]))
    actual = evaluate("trips", Type.I64, arrays, lanes)
    for count, start, stop, step in zip(actual, *arrays, strict=True):
        assert step == 0 or count == len(range(start, stop, step))


@numba.njit(error_model="numpy")
def float_functions(x, y):
    return (
        *(math.acos(x), math.acosh(x), math.asin(x), math.asinh(x), math.atan(x)),
        *(math.atan2(x, y), math.atanh(x), np.ceil(x), math.copysign(x, y), math.cos(x)),
        *(math.cosh(x), math.erf(x), math.erfc(x), math.exp(x), math.exp2(x), math.expm1(x)),
        *(np.floor(x), np.fmod(x, y), math.hypot(x, y), math.lgamma(x), math.log(x)),
        *(math.log10(x), math.log1p(x), math.log2(x), x**y, np.rint(x), math.sin(x)),
        *(math.sinh(x), math.sqrt(x), math.tan(x), math.tanh(x), math.gamma(x), np.trunc(x)),
    )


@lanes
@floats
def test_functions_are_those_that_numba_calls(type, lanes):
    a, b = combinations(awkward(type), awkward(type))
    expected = np.array(list(itertools.starmap(float_functions, zip(a, b, strict=True))))
    names = sorted((EXACT_FUNCTIONS | LIBRARY_FUNCTIONS) - {"cbrt"})
    for name, column in zip(names, expected.T, strict=True):
        operands = [a, b] if name in ("atan2", "copysign", "fmod", "hypot", "pow") else [a]
        assert_identical(evaluate(name, type, operands, lanes), column, name)


@lanes
@floats
def test_cube_root(type, lanes):
    roots = evaluate("cbrt", type, [np.array([-8, 0, 0.125, 64], type.dtype)], lanes)
    assert roots == pytest.approx([-2, 0, 0.5, 4])

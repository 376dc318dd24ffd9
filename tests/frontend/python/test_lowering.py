"""The forms that later passes rely on. That they compute the right thing is in test_semantics."""

import math

import numba
import numpy as np
from numba import prange

import simphi
from lowering import array_type, body_text, lowered
from simphi import loop
from simphi.frontend.python import lower
from simphi.ir import walk
from simphi.ir.nodes import Const, Directives, If, Load, Scope
from simphi.ir.types import Type

WEIGHTS = np.array([0.25, 0.5, 0.25])
UNROLL = 4


def plus(total, term):
    return total + term


def clear(row):
    for j in prange(len(row)):
        row[j] = 0


def test_a_reduction_is_one_variable_of_the_unified_type():
    def kernel(a):
        s = t = 0
        for i in prange(len(a)):
            s, t = plus(s, a[i]), t + 1
        return s, t

    assert body_text(kernel).splitlines() == [
        "# = trips(0, a.shape[0], 1)",
        "s#f64 = 0.0",
        "t#i64 = 0",
        "for i# from 0 by 1, # times, parallel=True:",
        "  i#i64 = i#",
        "  term#f64 = a[i#]",
        "  s#f64 = s#f64 + term#f64",
        "  t#i64 = t#i64 + 1",
        "return (s#f64: float64, t#i64: int64)",
    ]


def test_a_variable_that_is_not_carried_keeps_its_narrow_type():
    def kernel(a):
        t = 0
        for i in range(len(a)):
            t = a[i]
            a[i] = t * t

    assert "64(" not in body_text(kernel, a=array_type("a", Type.F32))


def test_an_int32_counter_indexes_without_conversions():
    def kernel(a, n):
        for i in range(n):
            a[i + 1] = a[i]

    assert body_text(kernel, n=Type.I32).endswith("a[i# + 1] = a[i#]")


def test_constants_are_folded_and_small_powers_multiplied_out():
    def kernel(a, x):
        a[0] = x**3 + math.sqrt(4.0) * np.float32(0.5) + (a[1] - x) ** 2

    assert body_text(kernel).splitlines() == [
        "# = a[1] - x",
        "a[0] = ((x * (x * x)) + 1.0) + (# * #)",
    ]


def test_an_update_loads_and_stores_one_address_and_reads_its_index_once():
    def kernel(m, index):
        m[index[0]][2] += 1

    block = lowered(kernel, index=array_type("index", Type.I32)).kernel.body
    _, load, store = walk.accesses(block)
    assert isinstance(load, Load)
    assert load.address == store.address
    assert load.site != store.site
    assert len(store.address.subscripts) == 2


def test_swapped_arrays_may_be_either_allocation_and_keep_their_constant_stride():
    def kernel(a, b, c, n):
        for _ in range(n):
            a[0] = c[::2][0]
            a, b = b, a

    load, store = walk.accesses(lowered(kernel).kernel.body)
    assert (load.address.allocations, store.address.allocations) == ({"c"}, {"a", "b"})
    assert load.address.subscripts[0].stride == Const(Type.I64, 16)
    assert store.address.subscripts[0].stride == Const(Type.I64, 8)


def test_only_what_cannot_fault_is_evaluated_ahead():
    def kernel(a, x, n):
        a[0] = x if 0 < n < 5 or x > 1 else -x
        a[1] = n < len(a) and a[n] > 0

    first, branch, _ = lowered(kernel).kernel.body
    assert first.value.operator == "select"
    assert isinstance(branch, If)
    assert len(walk.accesses(branch.then)) == 1


def test_continue_and_early_return_need_no_scope():
    def positive(x):
        if x < 0:
            return 0
        return x

    def kernel(a):
        for i in range(len(a)):
            if a[i] == 1:
                continue
            a[i] = positive(a[i])

    assert not any(isinstance(s, Scope) for s in walk.statements(lowered(kernel).kernel.body))


def test_directives_and_nested_parallel_loops():
    def kernel(m):
        for i in simphi.loop(len(m), parallel=True, schedule="Dynamic, 4"):
            clear(m[i])
        for j in loop(3, simd=True, safelen=2, unroll=UNROLL, aligned=False):
            m[0, j] = 1
        for j in numba.prange(3):
            m[1, j] = 1

    result = lowered(kernel)
    assert [(s.function, s.directives) for s in walk.loops(result.kernel.body)] == [
        ("kernel", Directives(parallel=True, schedule="dynamic,4")),
        ("clear", Directives()),
        ("kernel", Directives(simd=True, safelen=2, unroll=4)),
        ("kernel", Directives(parallel=True)),
    ]
    (note,) = result.diagnostics
    assert (note.id, note.position.line) == ("nested-parallel", clear.__code__.co_firstlineno + 1)


def test_a_global_array_becomes_one_parameter():
    def kernel(a):
        a[0] = WEIGHTS[0] + WEIGHTS[1]

    result = lowered(kernel)
    assert list(result.constants) == ["WEIGHTS"]
    assert result.constants["WEIGHTS"] is WEIGHTS
    assert result.kernel.parameters["WEIGHTS"].allocations == {"WEIGHTS"}


def test_parameters_are_never_assigned_and_missing_ones_take_their_defaults():
    def kernel(a, n, k=2):
        while n > 0:
            n -= k
            a = a[1:]
        return a

    result = lower(kernel, {"a": array_type("a"), "n": Type.I64}).kernel
    parameters = walk.variables(tuple(result.parameters.values()))
    assert list(result.parameters) == ["a", "n"]
    assert walk.assigned(result.body).isdisjoint(parameters)


def test_widening_is_noted_once_for_each_line_of_a_loop():
    def kernel(a, b, n):
        a[0] = a[0] * 2.0
        for i in range(len(a)):
            a[i] = 2.0 * a[i] + a[i] * 3.0
            a[i] = a[i] * n
            a[i] = a[i] * np.float32(2) + a[i] ** 2
            b[i] = b[i] * a[i] + np.float64(a[i])
            if a[i] > 0:
                a[i] = max(a[i], 1)

    notes = lowered(kernel, a=array_type("a", Type.F32)).diagnostics
    assert {note.id for note in notes} == {"float-widening"}
    assert [note.position.line - kernel.__code__.co_firstlineno for note in notes] == [3, 4, 8]

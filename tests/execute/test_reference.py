from types import ModuleType

import numba
import numpy as np
import pytest

from simphi import InputError
from simphi.execute.kernel.reference import compile_reference, run_reference


def double(x):
    return 2 * x


@numba.njit(fastmath=True)
def element(a, i):
    return a[i]


tools = ModuleType("tools")
tools.double = double


def run(function, **arguments):
    return run_reference(compile_reference(function), arguments)


def test_plain_helpers_are_found_in_globals_closures_and_modules_and_left_as_they_were():
    def quadruple(x):
        return double(double(x))

    def kernel(x, /, offset=1):
        return quadruple(x) + tools.double(x) + offset

    assert run(kernel, x=5) == 31
    assert tools.double is double is globals()["double"]
    assert not numba.extending.is_jitted(double)


def test_a_jitted_helper_is_recompiled_with_bounds_checks():
    def kernel(a):
        return element(a, 3)

    with pytest.raises(IndexError):
        run(kernel, a=np.zeros(3))
    assert not element.signatures


def test_the_users_parallel_and_fastmath_options_are_dropped():
    @numba.njit(parallel=True, fastmath=True)
    def kernel(a, zero):
        total = np.float32(0)
        for i in numba.prange(len(a)):
            total += a[i]
        return total, 1.0 / zero

    a = np.array([2**24] + [1] * 999, np.float32)  # in order, every 1 is lost
    assert run(kernel, a=a, zero=0.0) == (2**24, np.inf)


def test_an_explicit_signature_still_converts():
    @numba.njit("int64(float32)")
    def kernel(x):
        return x * np.float32(3)

    assert run(kernel, x=2.0**24 + 1) == 3 * 2**24


def test_a_typing_failure_is_refused_at_the_helpers_line():
    def helper(a):
        return a[0.5]

    def kernel(a):
        return helper(a)

    with pytest.raises(InputError) as caught:
        run(kernel, a=np.zeros(3))
    (diagnostic,) = caught.value.diagnostics
    assert diagnostic.position.file == __file__
    assert diagnostic.position.line == helper.__code__.co_firstlineno + 1
    assert "getitem(array(float64, 1d, C), float64)" in diagnostic.message

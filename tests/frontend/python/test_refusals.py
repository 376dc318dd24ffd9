import runpy
import textwrap

import pytest

from lowering import lowered
from simphi import InputError

PREAMBLE = """\
import math
import numpy as np
from numba import njit, prange
from simphi import loop
TABLE, LIST = np.ones(3), [1, 2]
def helper(x, y=1):
    return x + y
@njit("float32(float32[:])")
def narrow(a):
    return a[0]
"""


@pytest.fixture
def refusals(tmp_path):
    """The (line's text, message) of each reason for which a kernel's body is refused."""

    def lower_body(body, before=""):
        text = f"{PREAMBLE}{before}def kernel(a, m, n, x):\n{textwrap.indent(body, '    ')}\n"
        path = tmp_path / "kernel.py"
        path.write_text(text)
        with pytest.raises(InputError) as caught:
            lowered(runpy.run_path(str(path))["kernel"])
        found = caught.value.diagnostics
        assert {d.position.file for d in found} == {str(path)}
        return [(text.splitlines()[d.position.line - 1].strip(), d.message) for d in found]

    return lower_body


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("b = a + a", "temporary array"),
        ("a[:] = m", "more dimensions"),
        ("b = np.zeros(n)", "inputs()"),
        ("b = a.reshape(2, 2)", "inputs()"),
        ("x = a.std()", "loop"),
        ("x = np.sqrt(a)", "temporary array"),
        ("x = np.random.rand()", "random numbers"),
        ("x = a.shap[0]", "Did you mean 'shape'?"),
        ("x = math.sqr(x)", "Did you mean 'sqrt'?"),
        ("x = helpr(x)", "Did you mean 'helper'?"),
        ("x = math.sqrt(x, x)", "number of operands"),
        ("x = np.sqrt()", "number of operands"),
        ("x = np.sqrt(x, x)", "number of operands"),
        ("x = pow(n, n, n)", "number of operands"),
        ("x = x & 1", "(float64, int64)"),
        ("x = a[n / 2]", "//"),
        ("x = a[0, 0]", "too many"),
        ("x = a[a]", "only of integers"),
        ("x = a[None]", "newaxis"),
        ("x = n[0]", "cannot be indexed"),
        ("x = a.shape[1]", "outside this tuple"),
        ("x = (1, 2.0)[n]", "one type"),
        ("x = LIST[0]", "tuple or a NumPy array"),
        ("x = [1, 2]", "Lists"),
        ("x = 1j", "complex128"),
        ("x = np.float16(x)", "float16"),
        ("x = 2**64", "64 bits"),
        ("x = a if n else x", "same kind"),
        ("TABLE[0] = 1", "read-only"),
        ("s += 1", "before it has a value"),
        ("p, q = m.shape[0]", "unpacked"),
        ("print(x)", "Return the value"),
        ("raise ValueError", "'assert'"),
        ("import os", "top of the file"),
        ("helper()", "no value for 'x'"),
        ("helper(1, z=2)", "'z'"),
        ("narrow(a)", "fit no signature"),
        ("kernel(a, m, n, x)", "recursion"),
        ("for i in range(x): a[i] = 0", "must be an integer"),
        ("for i in range(0, n, 0): pass", "must not be 0"),
        ("for i in n: pass", "range()"),
        ("for i in reversed(range(n)): pass", "Count down"),
        ("for i, j in enumerate(prange(n)): pass", "inside enumerate()"),
        ("for i in prange(n, simd=True): pass", "simphi.loop()"),
        ("for i in prange(n): break", "parallel loop"),
        ("for i in prange(n): return", "parallel loop"),
        ("for i in loop(n, smid=True): pass", "Did you mean 'simd'?"),
        ("for i in loop(n, simd=1): pass", "True or False"),
        ("for i in loop(n, safelen=n): pass", "positive integer"),
        ("for i in loop(n, unroll=0): pass", "positive integer"),
        ("for i in loop(n, schedule='static'): pass", "parallel=True"),
        ("for i in loop(n, parallel=False, schedule='static'): pass", "parallel=True"),
        ("for i in loop(n, parallel=True, schedule='dinamic'): pass", "Did you mean 'dynamic'?"),
        ("while n: a = a[0]", "'a' is a 1-D float64 array"),
    ],
)
def test_one_refusal_at_its_line(refusals, line, expected):
    ((text, message),) = refusals(f"n += 1\n{line}\nreturn a[0], x")
    assert text == line
    assert expected in message


def test_all_refusals_come_together_without_those_that_only_follow(refusals):
    helper = "def bad(a):\n    return a.std()\n"
    body = """\
b = np.empty(n)
s = 0
for i in range(n):
    b[i] = s
    s += bad(a) + bad(m)
    if b[i] > 0:
        a[i] = (1 +
                undefined)
return s + b[0]"""
    assert [text for text, _ in refusals(body, helper)] == [
        "b = np.empty(n)",
        "return a.std()",
        "undefined)",
    ]


def test_a_value_on_only_some_paths_to_the_end(refusals):
    ((_, message),) = refusals("if n:\n    return x")
    assert "a float64 on one path" in message
    assert "None on another" in message


def test_helpers_that_multiply_are_stopped_at_the_limit(refusals):
    helpers = "def f0(x): return x\n"
    helpers += "".join(f"def f{n + 1}(x): return f{n}(x) + f{n}(x)\n" for n in range(40))
    ((_, message),) = refusals("return f40(x)", helpers)
    assert "5000 statements" in message


def test_a_generator(refusals):
    ((_, message),) = refusals("yield x")
    assert "without yield" in message


def test_a_function_without_source():
    namespace = {}
    exec("def kernel(x):\n    return x", namespace)
    with pytest.raises(InputError, match="cannot be read"):
        lowered(namespace["kernel"])

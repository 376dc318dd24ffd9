import runpy
import textwrap

import numpy as np
import pytest

import simphi
from lowering import lowered
from simphi import InputError

PREAMBLE = """\
import math
import numba
import numpy as np
from numba import njit, prange
from simphi import loop
TABLE, LIST = np.ones(3), [1, 2]
def helper(x, y=1):
    return x + y
@njit("float32(float32[:])")
def narrow(a):
    return a[0]
def starred(*x):
    return x[0]
shifted = numba.stencil(lambda u: u[1])
reaching = numba.stencil(lambda u, k: u[k])
reaching_inside = numba.stencil(neighborhood=((0, 1),))(lambda u, k: u[k])
doubled = numba.vectorize(lambda y: 2 * y)
on_threads = np.frompyfunc(helper, 1, 1)  # a bare ufunc, as target="parallel" makes
@numba.guvectorize("(n)->()")
def total(row, result):
    result[0] = row.sum()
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


# A line, words of its refusal, and the line as it is after the fix that the refusal proposes.
REFUSED = [
    ("a[:] = m", "Index or reshape", "a[:] = m[0]"),
    ("a[index] = m", "Index or reshape", "a[index] = m[0, :2]"),
    ("x = a.shap[0]", "Did you mean 'shape'?", "x = a.shape[0]"),
    ("x = a.summ()", "Did you mean 'sum'?", "x = a.sum()"),
    ("x = x.size", "arguments of their own", "x = n"),
    ("x = (1, 2).first", "arguments of their own", "x = n"),
    ("x = math.sqr(x)", "Did you mean 'sqrt'?", "x = math.sqrt(x)"),
    ("x = helpr(x)", "Did you mean 'helper'?", "x = helper(x)"),
    ("x = math.sqrt(x, x)", "number of operands", "x = math.sqrt(x)"),
    ("x = np.sqrt()", "number of operands", "x = np.sqrt(x)"),
    ("x = np.sqrt(x, x)", "np.array([x])", "x = np.sqrt(x * a[:1], np.array([x]))[0]"),
    ("b = np.sqrt(a, where=a)", "Remove the other", "b = np.sqrt(a)"),
    ("x = math.sqrt(x=x)", "in order", "x = math.sqrt(x)"),
    ("b = abs(a)", "NumPy's function", "b = np.abs(a)"),
    ("x = pow(n, n, n)", "number of operands", "x = pow(n, n)"),
    ("x = x & 1", "with int()", "x = int(x) & 1"),
    ("x = a[n / 2]", "//", "x = a[n // 2]"),
    ("x = a[0, 0]", "Remove some", "x = a[0]"),
    ("b = a[a]", "of integers or of bools", "b = a[index]"),
    ("b = m[index, index]", "Write a loop", "for k in range(2): a[k] = m[index[k], index[k]]"),
    ("b = m[m > 0]", "a.ravel()[mask.ravel()]", "b = m.ravel()[(m > 0).ravel()]"),
    ("x = n[0]", "Index an array", "x = a[0]"),
    ("x = a.shape[1]", "Use one from", "x = a.shape[0]"),
    ("x = (1, 2.0)[n % 2]", "same type", "x = (1.0, 2.0)[n % 2]"),
    ("t = (1, 2)[:n]", "constant integers", "t = (1, 2)[:1]"),
    ("x = LIST[0]", "tuple or a NumPy array", "x = TABLE[0]"),
    ("t = [1, 2]", "Use a tuple", "t = (1, 2)"),
    ("t = {1: 2}", "np.empty(n)", "t = np.empty(n)"),
    ("t = {1, 2}", "Use a tuple", "t = (1, 2)"),
    ("t = list(a)", "np.empty(n)", "t = np.empty(n)"),
    ("t = [y for y in a]", "for loop", "for y in a: x += y"),
    ("x = (y := 2)", "line of its own", "y = 2"),
    ("t = f'{n}'", "Return numbers", "x = n"),
    ("x = np.float16(x)", "float32", "x = np.float32(x)"),
    ("x = 2**64", "as a float", "x = 2.0**64"),
    ("x = a if n else x", "same kind", "x = a[0] if n else x"),
    ("x = 1 if a > 0 else 2", ".any()", "x = 1 if (a > 0).any() else 2"),
    ("a[0] = 1j * x", ".real", "a[0] = (1j * x).real"),
    ("x = 1j * x // 2", "convert them", "x = (1j * x).imag // 2"),
    ("TABLE[0] = 1", "as an argument", "a[0] = 1"),
    ("s += 1", "Assign it first", "s = 0; s += 1"),
    ("p, q = m.shape[0]", "Match the counts", "p, q = m.shape"),
    ("p, *q = m.shape", "Assign names", "p, q = m.shape"),
    ("n[0] = 1", "Only arrays", "a[0] = 1"),
    ("print(x)", "store it in an array", "a[0] = x"),
    ("a.sort()", "as a loop", "a[0], a[1] = min(a[0], a[1]), max(a[0], a[1])"),
    ("b = np.sort(a)", "a helper function", "x = helper(a[0])"),
    ("numba.set_num_threads(2)", "Remove it", "pass"),
    ("t = range(n)", "heading of a for loop", "for t in range(n): pass"),
    ("x = x(1)", "Call a function", "x = helper(1)"),
    ("x = helper(*a)", "Use a tuple", "x = helper(*m.shape)"),
    ("x = helper(**n)", "Write each keyword out", "x = helper(1, y=n)"),
    ("x = m[*m.shape]", "the tuple itself", "x = m[(0, 1)]"),
    ("x = n is 1.0 + x", "with ==", "x = n == 1.0 + x"),
    ("x = x in a", "loop that searches", "for y in a: x = y == x"),
    ("x = x @ x", "with *", "x = x * x"),
    ("m @= m", "a[:] = a @ b", "m[:] = m @ m"),
    ("x = a @ np.arange(4)", ".astype()", "x = a @ np.arange(4).astype(np.float64)"),
    ("x = np.fmod(n, n)", "Use %", "x = n % n"),
    ("x = round(x, n)", "constant integer", "x = round(x, 2)"),
    ("x = float('a')", "Write one", "x = float('inf')"),
    ("x = np.finfo(x).eps", "such as np.float32", "x = np.finfo(np.float32).eps"),
    ("x = len(x)", "an array or a tuple", "x = len(a)"),
    ("x = max(x)", "two or more", "x = max(x, n)"),
    ("x = int(x, 2)", "one argument", "x = int(x)"),
    ("x = np.where(n, x, 1)", "x if condition else y", "x = x if n else 1"),
    ("x = np.sum(x)", "np.array([x])", "x = np.sum(np.array([x]))"),
    ("b = m.mean(axis=0)", "a.sum(axis) by a.shape[axis]", "b = m.sum(0) / m.shape[0]"),
    ("b = m.any(axis=0)", "a.sum(axis) > 0", "b = m.sum(0) > 0"),
    ("b = m.max(axis=0)", "a[:, j].max()", "for j in range(4): a[j] = m[:, j].max()"),
    ("b = m.std(axis=0)", "a[:, j].std()", "for j in range(4): a[j] = m[:, j].std()"),
    ("b = m.sum(axis=n)", "in place", "b = m.sum(axis=1)"),
    ("b = m.sum(axis=2)", "from 0 to 1", "b = m.sum(axis=1)"),
    ("b = m.sum(keepdims=True)", "Change its arguments", "b = m.sum()"),
    ("b = np.zeros(n, 3)", "np.float64", "b = np.zeros(n, np.float64)"),
    ("b = np.zeros(())", "shape 1", "b = np.zeros(1)"),
    ("b = np.array([[1], [2, 3]])", "equal lengths", "b = np.array([[1, 0], [2, 3]])"),
    ("b = m.transpose(0, 0)", "each of them once", "b = m.transpose(1, 0)"),
    ("b = np.hstack(m)", "(a, b)", "b = np.hstack((m, m))"),
    ("b = np.concatenate((a, m))", "Reshape one", "b = np.concatenate((a.reshape(1, -1), m))"),
    ("x = np.linalg.norm(m, 1)", "sum() and max()", "x = np.abs(m).sum(0).max()"),
    ("b = np.cross(m, m)", "Loop over the rows", "for row in m: b = np.cross(row[:3], a[:3])"),
    ("b = np.cov(a)", "np.vstack", "b = np.cov(np.vstack((a, a)))"),
    ("t = np.nonzero(m[None])", "np.flatnonzero", "t = np.flatnonzero(m[None])"),
    ("b = np.linalg.cholesky(m * 1j)", "np.linalg.solve", "b = np.linalg.solve(m * 1j, a * 1j)"),
    ("b = np.random.normal(a, 1.0, 4)", "Scale its", "b = a + np.random.normal(0.0, 1.0, 4)"),
    ("b = np.random.choice(a, 2, False)", "permutation(a)[:n]", "b = np.random.permutation(a)[:2]"),
    ("b = shifted(m)", "a[0, 0]", "b = shifted(a)"),
    ("b = shifted(a, k=1)", "Remove other keywords", "b = shifted(a)"),
    ("b = reaching(a, n % 2)", "Give it a neighborhood", "b = reaching_inside(a, n % 2)"),
    ("total(m)", "Pass them all", "total(m, a)"),
    ("total(x, a)", "Reshape it", "total(np.full((4, 1), x), a)"),
    ("b = on_threads(a)", "Remove target=", "b = doubled(a)"),
    ("import os", "top of the file", "pass"),
    ("del n", "Remove it", "pass"),
    ("global y", "as an argument", "x = helper(x)"),
    ("with a: pass", "out of the kernel", "pass"),
    ("class C: pass", "Move it outside", "pass"),
    ("helper()", "Pass one", "helper(1)"),
    ("helper(1, z=2)", "Change its arguments", "helper(1, y=2)"),
    ("x = starred(1)", "Name each parameter", "x = helper(1)"),
    ("x = (lambda y=x: y)()", "must be literals", "x = (lambda y=2: y)(x)"),
    ("narrow(a)", "Change them", "narrow(a.astype(np.float32))"),
    ("kernel(a, m, n, x)", "by a loop", "for _ in range(n): x += 1"),
    ("for i in range(x): a[i] = 0", "int()", "for i in range(int(x)): a[i] = 0"),
    ("for i in range(): pass", "1 to 3 bounds", "for i in range(n): pass"),
    ("for i in range(0, n, 0): pass", "must not be 0", "for i in range(0, n, 1): pass"),
    ("for i in n: pass", "range()", "for i in range(n): pass"),
    ("for i in reversed(range(n)): pass", "Count down", "for i in range(n - 1, -1, -1): pass"),
    ("for i in enumerate(): pass", "what to loop over", "for i in enumerate(a): pass"),
    ("for i in zip(a, strict=True): pass", "no keywords", "for i in zip(a): pass"),
    ("for i, j in enumerate(prange(n)): pass", "the indices", "for i in prange(n): pass"),
    ("for i in prange(n, simd=True): pass", "simphi.loop()", "for i in loop(n, simd=True): pass"),
    ("for i in prange(n): break", "'continue'", "for i in prange(n): continue"),
    ("for i in prange(n): return 0.0, x", "plain range", "for i in range(n): return 0.0, x"),
    ("for i in loop(n, **n): pass", "Write each directive", "for i in loop(n, ivdep=True): pass"),
    ("for i in loop(n, smid=True): pass", "'simd'?", "for i in loop(n, simd=True): pass"),
    ("for i in loop(n, simd=1): pass", "True or False", "for i in loop(n, simd=False): pass"),
    ("for i in loop(n, safelen=n): pass", "positive integer", "for i in loop(n, safelen=4): pass"),
    ("for i in loop(n, unroll=0): pass", "positive integer", "for i in loop(n, unroll=2): pass"),
    ("for i in loop(n, schedule='static'): pass", "parallel=True",
     "for i in loop(n, schedule='static', parallel=True): pass"),
    ("for i in loop(n, parallel=True, schedule='dinamic'): pass", "Did you mean 'dynamic'?",
     "for i in loop(n, parallel=True, schedule='dynamic'): pass"),
    ("while not n: a = a[0]", "same kind", "while not n: a = a[:1]"),
]  # fmt: skip


def around(line):
    return f"n += 1; index = np.arange(2)\n{line}\nreturn a[0], x"


@pytest.mark.parametrize(("line", "expected"), [case[:2] for case in REFUSED])
def test_one_refusal_at_its_line(refusals, line, expected):
    ((text, message),) = refusals(around(line))
    assert text == line or text.startswith(("return ", "shifted = "))
    assert expected in message


@pytest.mark.parametrize("first", range(0, len(REFUSED), 10))
def test_each_proposed_fix_runs_as_under_numba(tmp_path, first):
    """Ten go into one kernel, each in a helper of its own."""
    fixed = [line for *_, line in REFUSED[first : first + 10]]
    helpers = "".join(
        f"def fixed{k}(a, m, n, x):\n{textwrap.indent(around(line), '    ')}\n"
        for k, line in enumerate(fixed)
    )
    calls = ", ".join(f"fixed{k}(a, m, n, x)" for k in range(len(fixed)))
    (path := tmp_path / "kernel.py").write_text(
        f"{PREAMBLE}{helpers}def kernel(a, m, n, x):\n    return {calls}\n"
    )
    function = runpy.run_path(str(path))["kernel"]
    result = simphi.simulate(function, np.arange(4.0), np.eye(4) + 1, 2, 1.5, threads=2)
    assert result.ok and result.check.status == "match", result.check.detail


def test_all_refusals_come_together_without_those_that_only_follow(refusals):
    helper = "def bad(a):\n    return a.sort()\n"
    body = """\
b = [0] * n
s = 0
for i in range(n):
    b[i] = s
    s += bad(a) + bad(m)
    if b[i] > 0:
        a[i] = (1 +
                undefined)
return s + b[0]"""
    assert [text for text, _ in refusals(body, helper)] == [
        "b = [0] * n",
        "return a.sort()",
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

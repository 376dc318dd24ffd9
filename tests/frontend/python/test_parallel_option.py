"""What `parallel=True` means, and numba's other decorators."""

import numpy as np
import pytest

import simphi
from array_kernels import arguments, faults, simulated, written

PARALLEL = "@njit(parallel=True)"
CASES = {
    "statements": "a[:] = b * 2\na += b\nm[m > x] = 0\nreturn np.ones(n) + np.arange(n), m.T * 2",
    "reductions": """
        return a.sum(), m.max(), a.argmin(), m.var(), (a * b).mean(), a @ b, m @ a, a[:5] @ m
    """,
    "a vector times a matrix": "return a @ np.outer(b, a)",
    "overlap": "a[:-1] = a[1:] + 1\nb[1:] += b[:-1]",
    "into an array": "for i in prange(n):\n    a += m[i]\n    b *= m[i] + 1",
    "into a new array": "t = np.zeros(37)\nfor i in prange(n):\n    t = t - m[i]\nreturn t",
    "temporaries of each thread": """
        for i in prange(n):
            t = m[i] * 2
            u = np.empty(2)
            u[:] = t[:2]
            a[i] = t.sum() + u[1]
    """,
    "a row for each thread": """
        sums = np.zeros((get_num_threads(), 16))
        for i in prange(len(a)):
            sums[get_thread_id(), k[i]] += a[i]
        return sums.sum(axis=0), len(sums)
    """,
    "neighbours are not fused": "t = a * 2\nfor i in prange(len(a)):\n    b[i] = t[i - 1]",
    "a changed array is read again": "t = a + 1\na[:] = 0\nt *= 2\nreturn t + a, (t * t).sum()",
    "draws": """
        s = 0.0
        for i in prange(99):
            s += np.random.random()
        return s, np.random.rand(n) * np.random.rand(n)
    """,
}
OTHERS = """
    @vectorize(["float32(float32, float32)", "float64(float64, float64)"])
    def larger(p, q):
        return p if p > q else q

    @vectorize
    def half(p):
        return p // 2

    @guvectorize(["void(float64[:], float64, float64[:])"], "(n),()->()")
    def above(row, limit, count):
        count[0] = 0
        for value in row:
            count[0] += value > limit

    @stencil
    def cross(u, weight):
        return weight * (u[0, 1] + u[-1, 0] + u[1, -2])

    @stencil(neighborhood=((-2, 0),), cval=7.0, standard_indexing=("w",))
    def moving(u, w):
        total = 0.0
        for i in range(-2, 1):
            total += u[i] * w[i + 2]
        return total
"""


def parallel_lines(result):
    return sorted(loop.line for loop in result.loops if loop.parallel)


@pytest.mark.parametrize("name", CASES)
def test_it_matches_numba(tmp_path, name):
    result = simulated(tmp_path, CASES[name], decorator=PARALLEL)
    assert (faults(result), result.check.status) == ([], "match"), result.check.detail
    assert parallel_lines(result)


def test_threads_reduce_into_arrays_of_their_own(tmp_path):
    a, _, m, *_ = arguments()
    result = simulated(tmp_path, "for i in prange(n):\n    a -= m[i]", decorator=PARALLEL)
    assert np.allclose(result.arrays["a"], a - m.sum(axis=0))
    assert "one thread" in result.check.detail


def test_each_thread_has_its_number(tmp_path):
    body = "for i in prange(10):\n    k[i] = get_thread_id()\nreturn get_num_threads()"
    result = simulated(tmp_path, body, decorator=PARALLEL)
    assert (result.value, list(result.arrays["k"][:10])) == (4, [0, 0, 0, 1, 1, 1, 2, 2, 3, 3])
    swept = simulated(
        tmp_path,
        "return np.ones(get_num_threads() * 10**5).sum()",
        sweep={"threads": [1, 8]},
        threads=None,
    )
    few, many = (point.result.flops for point in swept.points)
    assert many == 8 * few


@pytest.mark.parametrize("update", ["a[:] += m[i]", "a[i % 2] += x", "a += m[i] * a[0]"])
def test_what_numba_does_not_reduce_is_a_race(tmp_path, update):
    result = simulated(tmp_path, f"for i in prange(n):\n    {update}", decorator=PARALLEL)
    assert {id for id, _ in faults(result)} == {"data-race"}


@pytest.mark.parametrize(
    "body",
    [
        """
        s = np.sin(a)
        c = np.cos(s * s)
        total = 0.0
        for i in prange(n - 2):
            for j in prange(n - 1):
                total += c[i] + c[j + 1]
        return total
        """,
        """
        t = 2 * np.ones((13, 17), np.int_)
        u = 2 * np.ones_like(t)
        for i in prange(n):
            t *= u
        return t
        """,
        """
        w, y = a.copy(), b[:n]
        for _ in range(3):
            slope = np.dot((1.0 / (1.0 + np.exp(-y * np.dot(m, w))) - 1.0) * y, m)
            w -= slope
        return w
        """,
        """
        t = np.zeros(4)
        for i in prange(n):
            t += a[i]
        return t
        """,
        """
        t = a * b
        u = np.sqrt(b * b)
        return (t + u).sum()
        """,
        """
        t = np.zeros(len(a))
        for i in prange(len(a)):
            t[i] += a[i]
        u = t[::-1] * 2
        return u
        """,
    ],
)
def test_as_many_parallel_loops_remain_as_under_numba(tmp_path, body):
    function, _ = written(tmp_path, body, decorator=PARALLEL)
    function(*arguments())
    (facts,) = (x["parfor_diagnostics"] for x in function.get_metadata().values())
    inner = {x for nested in facts.nested_fusion_info.values() for x in nested}
    fused = {x for parts in facts.fusion_info.values() for x in parts}
    remaining = {x.id for x in facts.initial_parfors} - fused - inner
    result = simphi.simulate(function, *arguments(), threads=4)
    assert (len(parallel_lines(result)), result.check.status) == (len(remaining), "match")


def test_a_fused_array_is_never_made(tmp_path):
    body = "t = np.ones(10**8)\nu = t * 2\nreturn u.sum()"
    fused, serial = (
        simulated(tmp_path, body, decorator=x, check=False) for x in (PARALLEL, "@njit")
    )
    assert (fused.bytes, serial.bytes) == (0, 32 * 10**8)


@pytest.mark.parametrize("decorator", ["", PARALLEL])
def test_other_decorators(tmp_path, decorator):
    body = """
        counts = np.empty(n)
        above(m, x, counts)
        moving(a, b, out=m[0])
        return larger(m, a) + 1, larger(x, n), half(k), counts, cross(m, x), moving(a, b)
    """
    result = simulated(tmp_path, body, OTHERS, decorator)
    assert (faults(result), result.check.status) == ([], "match"), result.check.detail


def test_a_ufunc_may_be_the_kernel(tmp_path):
    a, b, m, *_ = arguments()
    names = written(tmp_path, "pass", OTHERS)[0].__globals__
    assert np.array_equal(simphi.simulate(names["larger"], a, b).value, np.maximum(a, b))
    counted = simphi.simulate(names["above"], m, 0.5, np.empty(5)).arrays["count"]
    assert np.array_equal(counted, (m > 0.5).sum(axis=1))
    assert np.array_equal(simphi.simulate(names["cross"], m, 2.0).value, names["cross"](m, 2.0))


@pytest.mark.parametrize(
    ("decorator", "ids"),
    [
        ("", set()),
        ("@njit", {"one-thread-in-numba", "fastmath"}),
        ("@njit(parallel=True, fastmath=True)", {"fastmath"}),
    ],
)
def test_the_options_are_reported_on(tmp_path, decorator, ids):
    body = "s = 0.0\nfor i in prange(len(a)):\n    s += a[i]\nreturn s"
    assert {
        x.id for x in simulated(tmp_path, body, decorator=decorator, simd=512).diagnostics
    } == ids

"""Whole arrays, slices and structured dtypes, against numba."""

import numpy as np
import pytest

import simphi
from written_kernels import N, arguments

POINT = [("id", "i2"), ("x", "f8"), ("mass", "f4"), ("v", "f8", (3,)), ("at", [("k", "i4")])]


def noisy(first, second):
    random = np.random.default_rng(1)
    a, b = ((9 * random.random(N) + 1).astype(dtype) for dtype in (first, second))
    return a, b, *arguments()[2:]


def points(align=False):
    p = np.zeros(N, np.dtype(POINT, align=align))
    p["id"], p["x"], p["mass"], p["v"] = np.arange(N), np.arange(N) / 7, 3, [1, 2, 3]
    return p, p[::-1].copy(), *arguments()[2:]


def grids():
    a = np.random.default_rng(2).random((12, 40))
    return a, a[::-1] + 1, *arguments()[2:]


def assert_runs_in_lanes(result):
    assert result.ok and result.check.status == "match", (result.check.detail, result.diagnostics)
    assert result.loops[-1].vectorized, result.loops


@pytest.mark.parametrize("types", [("f8", "f8"), ("f4", "f4"), ("f4", "i4"), ("i2", "u1")], ids=str)
def test_expressions_have_numbas_types(kernel, types):
    body = """
        a[1:-1] = (b[:-2] + b[2:]) * 3 - b[1:-1] / 7
        a += b
        a[::2] *= 3
        a[:] = np.where(a > b * 9, np.sqrt(np.abs(-a)), np.minimum(b, 4)) + a[0]
        b[b > 5] = 2
        return a.max(), np.min(b), (a > b).sum(), b.argmax(), np.argmin(a), (b < 0).any(), b.all()
    """
    assert_runs_in_lanes(kernel(body, noisy(*types), simd=512))


@pytest.mark.parametrize(
    ("body", "values"),
    [
        ("return np.sum(a * b), a.mean(), b[:9].prod()", noisy("f4", "f8")),
        ("a[:] = b[index] ** 2\nb[index] = a\na[5:].fill(2)", arguments()),
        ("a[:-1] = a[1:] + a[:-1]\na[1::2] = a[:-1:2]\na[:9] -= a[-9:]", arguments()),
        ("a[7] = a[9] = np.nan\nreturn a.argmax(), a.min()", arguments()),
        ("b[1:-1, 1:-1] = (a[2:, 1:-1] + a[1:-1, :-2]) / 2\nb -= a[0]\nreturn b.T.sum()", grids()),
        ("a[:, -1] = a[:, 1]\na[-1] = a[1]\nfor i in prange(12): b[i, 1:] += a[i, :-1]", grids()),
    ],
)
def test_slices(kernel, body, values):
    assert_runs_in_lanes(kernel(body, values, simd=512))


def test_a_mean_has_numbas_type(kernel):
    """That of float32 depends on numba's version."""
    assert kernel("return a.mean() / 3, np.mean(a)", noisy("f4", "f4")).check.status == "match"


def test_a_slice_costs_what_its_loop_does(kernel):
    whole, loop = kernel("a[:] = 2 * b + a"), kernel("for i in range(n): a[i] = 2 * b[i] + a[i]")
    assert (whole.flops, whole.bytes) == (loop.flops, loop.bytes) == (2 * N, 24 * N)
    assert whole.warm_call_s == pytest.approx(loop.warm_call_s, rel=0.05)


@pytest.mark.parametrize("body", ["a[1:-1] = a[2:] + a[:-2]", "a[:] = a[index]", "a[index] += 1"])
def test_what_reads_its_own_target_goes_through_a_new_array(kernel, body):
    assert kernel(body).check.status == "match"


def test_slices_of_different_lengths(kernel):
    assert [d.id for d in kernel("a[1:] = b").diagnostics] == ["section-mismatch"]


@pytest.mark.parametrize("align", [False, True])
@pytest.mark.parametrize(
    "body",
    [
        "for i in prange(n):\n  a[i].x += a[i]['v'][1] * b.mass[i]\n  a['id'][i] = a[i].at.k + 1",
        "s = 0.0\nfor p in a:\n  p.mass = p.x\n  s += p.v[2]\nreturn s",
        "for i in range(n): a[i] = b[index[i]]",
        "a.x[:] = b.x * a.mass\na.v[:, 1] += a.x",
    ],
)
def test_structured_arrays(kernel, body, align):
    result = kernel(body, points(align), simd=512)
    assert_runs_in_lanes(result)
    assert "strided" in result.loops[-1].reason


def test_an_offload_keeps_the_fields_that_it_does_not_write(kernel):
    result = kernel(
        "for i in prange(n): a[i].x = b[i].mass",
        points(),
        machine="knl-pcie",
        offload={"chunks": 3},
    )
    assert result.ok and list(result.arrays["a"]["id"]) == list(range(N))


def test_a_host_program_gets_back_whole_fields_of_several_sizes(tmp_path):
    (tmp_path / "p.py").write_text(
        "import numpy as np\n"
        "def move(p):\n"
        "    for i in range(len(p)): p[i].x = p[i].id / 3\n"
        "def main(host):\n"
        "    p = np.array([(1, 0), (2, 0)], [('id', 'i2'), ('x', 'f8')])\n"
        "    host.offload(move, p)\n"
        "    return p['x'].tolist()\n"
    )
    assert simphi.run(tmp_path / "p.py").value == [1 / 3, 2 / 3]


def test_an_array_of_structures_is_slower_than_a_structure_of_arrays(kernel):
    described = simphi.array(10**7, [(name, "f4") for name in "xyzw"], fill="random")
    settings = {"machine": "knl-7250", "check": False, "threads": 68}
    fields = kernel(
        "for i in prange(n): a[i].x *= b", (described, np.float32(2), 0, 10**7, 0), **settings
    )
    plain = simphi.array(10**7, "f4")
    apart = kernel("for i in prange(n): a[i] *= b", (plain, np.float32(2), 0, 10**7, 0), **settings)
    assert fields.bytes == apart.bytes and fields.warm_call_s > 2 * apart.warm_call_s

"""Ordinary numba code gives numba's values. A case is one kernel, so numba compiles little."""

import numpy as np
import pytest

from array_kernels import arguments, faults, simulated

CASES = {
    "new arrays": """
        e = np.empty((n, 2), np.int32)
        e[:] = 3
        return e, np.zeros(n), np.ones((2, n), dtype=np.float32), np.full(3, x), np.empty(4)
    """,
    "like others": """
        return (
            np.zeros_like(m), np.ones_like(k, np.uint8), np.full_like(m.T, 2),
            np.empty_like(a[:0])
        )
    """,
    "ranges": """
        return (
            np.arange(n), np.arange(1, 2, x / 7), np.arange(n, 0, -2), np.linspace(x, 3, 11),
            np.eye(3)
        )
    """,
    "from numbers": "return np.array([x, 1, n]), np.array(((1, 2), (3, n))), np.asarray(a)[2]",
    "copies": """
        c = m.T.copy()
        c[0] = 9
        return c, (a * 100).astype(np.int16), np.copy(a[::-2]), m.flatten(), m[0, 0]
    """,
    "views": """
        m.reshape(-1)[3] = 7
        m.ravel()[4] = 8
        return (
            m.reshape((37, n)), np.transpose(m.reshape(5, 37, 1), (2, 0, 1)), np.flip(m),
            a[None, :, None]
        )
    """,
    "ravel of a slice is a copy": "r = m[:, 1:].ravel()\nr[0] = 5\nreturn r, m.T.ravel()",
    "joined": """
        return (
            np.concatenate((a, k)), np.hstack((m, m[:, :2])), np.vstack((a, b)),
            np.stack((a, b), 1)
        )
    """,
    "named expressions": "d = a - b\ne = d * d\nd[0] = 4\nreturn d + e, -(a > b).sum()",
    "broadcasting": "return m + a, m - m[:, :1], a[:, None] * b, m[:1] / m[:, n : n + 1]",
    "broadcasting that only the run shows": "return a[: k[2]] + b, m * m[: k[2]]",
    "overlapping copies": "a[1:] = a[:-1]\nb[:] = b[::-1] * 2\nm[:, :5] = m[:, :5].T",
    "an overlapping update runs on": "a[1:] += a[:-1]\nb[1:] += b[:-1] * 1.0\nm -= m[0]",
    "an array from the last step": """
        for _ in range(n):
            a, b = b + 1, a * 0.5 + b[::-1]
        return a, b
    """,
    "an array that is kept for later": """
        best = a
        for i in range(n):
            t = m[i] * 2
            if t[0] > best[0]:
                best = t
        return best
    """,
    "an array that grows": """
        t = a[:1].copy()
        while len(t) < 500:
            t = np.concatenate((t + 1, t))
        return t
    """,
    "sums along axes": """
        return m.sum(axis=0), np.sum(m * 2, 1), m.reshape(5, 37, 1).sum(-2), (m > x).sum(0)
    """,
    "positions": "return m.argmax(), m.argmin(axis=0), np.argmax(m, axis=1), np.count_nonzero(k)",
    "statistics": "return a.std(), np.var(m), k.var(), a.astype(np.float32).std(), np.cov(m)",
    "running": """
        return a.cumsum(), np.cumprod(k + 1.0), np.cumsum(m), np.diff(m), np.histogram(a, n)[0]
    """,
    "norms": "return np.linalg.norm(a), np.linalg.norm(m), np.linalg.norm(a, 1), np.linalg.norm(z)",
    "limits": """
        return (
            np.clip(a, 0, x), k.clip(1, None), np.outer(a, k), np.triu(m, 2), np.diag(m),
            np.trace(m)
        )
    """,
    "products": """
        return (a + b) @ (a - b), (m * 2) @ a + 1, a[:5] @ m, m @ m.T @ m, np.cross(a[:3], b[:3])
    """,
    "solving": """
        s = m @ m.T
        return np.linalg.solve(s, a[:5]), np.linalg.inv(s), np.linalg.cholesky(s)
    """,
    "picking": "return a[a > 0], m[k], m[:, k], m[m[:, 0] > x], np.where(k == 1)[0], (a + b)[k]",
    "picked updates": "a[k] += b\nb[b < 0] = -b[b < 0]\nm[k[:2]] = a\nk[k > 2] *= 2",
    "ufuncs": """
        np.multiply(a, b, a)
        return (
            np.logical_and(a > 0, np.less(b, x)), np.add(k, 2), np.abs(b), np.round(m, 2),
            np.negative(x)
        )
    """,
    "complex numbers": """
        s = 0
        for w in z:
            s += w * w.conjugate() / (w - 2j) + complex(x, n)
        return s, abs(s), s == 0, s.imag, -s, s**2
    """,
    "complex arrays": """
        z[1:] *= 1j
        return z.real + z.imag, np.abs(z), np.conj(z).sum(), z.mean(), np.where(a > 0, z, x), z @ z
    """,
    "complex functions": """
        return np.exp(z), np.sqrt(z), np.log(z), cmath.sin(z[0]), z[1] ** x, np.angle(z)
    """,
    "single complex": "w = z.astype(np.complex64)\nreturn w * w - w, w[0] / w[1], np.abs(w)",
    "named tuples": """
        p = Point(x, y=a + 1)
        for _ in range(n):
            p = Point(p.x * 2, p.y)
        return p, p[0]
    """,
    "uniform numbers": """
        np.random.seed(n)
        return (
            np.random.rand(), np.random.random((2, 700)), np.random.uniform(1, 3),
            np.random.rand(2, 2)
        )
    """,
    "normal numbers": """
        return (
            np.random.randn(3), np.random.normal(1.0, x), np.random.normal(0.0, 2.0, 900),
            np.random.exponential(x)
        )
    """,
    "random integers": """
        np.random.shuffle(a)
        return (
            np.random.randint(n), np.random.randint(-4, 2**40, 9), np.random.randint(1),
            np.random.choice(b)
        )
    """,
    "random orders": """
        np.random.shuffle(m)
        return np.random.permutation(n), np.random.choice(n, 4), np.random.permutation(k)
    """,
    "Python's generator": """
        first = random.random()
        random.seed(7)
        return (
            first, random.randint(1, 6), random.gauss(0.0, 1.0), random.randrange(2, 2**41, 3),
            np.random.random()
        )
    """,
    "no exception": "if n < 0:\n    raise ValueError('negative')\nreturn np.zeros(m.shape + (n,))",
}


@pytest.mark.parametrize("name", CASES)
def test_it_matches_numba(tmp_path, name):
    result = simulated(tmp_path, CASES[name])
    assert (faults(result), result.check.status) == ([], "match"), result.check.detail
    assert result.check.elements


@pytest.mark.parametrize(
    ("line", "id"),
    [
        ("return a + b[1:]", "section-mismatch"),
        ("return m @ b[1:]", "section-mismatch"),
        ("return np.zeros(-n)", "bad-shape"),
        ("return a.reshape(n, -1)", "bad-shape"),
        ("return np.random.randint(n, n)", "bad-argument"),
        ("if n: raise ValueError", "exception"),
        ("return np.empty(3)[n]", "out-of-bounds"),
    ],
)
def test_a_mistake_stops_the_run_at_its_line(tmp_path, line, id):
    (found,) = [x for x in simulated(tmp_path, line).diagnostics if x.severity == "error"]
    assert found.id == id
    assert (tmp_path / "kernel.py").read_text().splitlines()[
        found.position.line - 1
    ].strip() == line


def test_the_result_holds_the_new_array(tmp_path):
    a, b, *_ = arguments()
    assert np.array_equal(simulated(tmp_path, "return Point(a + b, 1j)").value.x, a + b)

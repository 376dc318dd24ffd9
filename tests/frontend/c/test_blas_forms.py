"""The forms of BLAS that random calls of SciPy's miss: rotations, extensions, and packed rows."""

from itertools import product

import numpy as np
from scipy.linalg import blas

CHANCE = np.random.default_rng(3)
N, LD = 5, 6
SHOW = """
    #include <mkl.h>
    __attribute__((noinline)) void show(const double *x, int n) {
        for (int i = 0; i < n; i++) printf("%.17g ", x[i]);
        puts("");
    }
    ---
"""


def array(values, real="double"):
    return f"({real}[]){{{', '.join(map(repr, np.ravel(values).tolist()))}}}"


def assert_as_wanted(c, cases):
    """`cases` has the values that each statement is to show."""
    result = c(SHOW + "\n".join(f"{{ {x} }}" for x in cases), check=False)
    assert result.ok, result.diagnostics
    for line, (text, wanted) in zip(result.stdout.splitlines(), cases.items(), strict=True):
        found = np.array(line.split(), float)
        np.testing.assert_allclose(found, np.ravel(wanted), rtol=1e-10, atol=1e-13, err_msg=text)


def test_modified_rotations_are_scipys(c):
    x, y = CHANCE.uniform(-1, 1, (2, N))
    cases = {}
    for d1, d2, x1, y1 in [(2, 3, 5, 1), (2, 3, 1, 5), (2, 3, 1, 0), (-1, 3, 1, 2), (2, -3, 1, 5)]:
        param = blas.drotmg(d1, d2, x1, y1)
        text = f"""double p[5] = {{0}}, s[] = {{{d1}, {d2}, {x1}}}, *v = {array([x, y])};
            cblas_drotmg(s, s + 1, s + 2, {y1}, p);"""
        cases[f"{text} show(p, 5);"] = param
        turn = "drotm(&(int){5}, v, &(int){1}, v + 5, &(int){-1}, p); show(v, 10);"
        cases[text + turn] = blas.drotm(x, y, param, incy=-1)
    assert_as_wanted(c, cases)


def test_a_rescaled_rotation_keeps_the_weighted_length_and_makes_y_zero(c):
    text = """double p[5], d1 = {0}, d2 = {1}, x1 = 3, v[] = {{3, 2}};
        drotmg(&d1, &d2, &x1, &(double){{2}}, p), cblas_drotm(1, v, 1, v + 1, 1, p);
        show((double[]){{*p, v[0] / x1, v[1] / x1, d1 * x1 * x1, fabs(log2(d1)) < 24}}, 5);"""
    weights = [(1e-20, 1e-21), (1e-21, 1e-20), (1e18, 1), (1e9, 1e18)]
    assert_as_wanted(c, {text.format(a, b): [-1, 1, 0, 9 * a + 4 * b, 1] for a, b in weights})


def test_wide_dot_products_axpby_and_the_least_element(c):
    floats = np.float32([1e8, 1, -1e8, 3, 0.5])  # floats alone would lose the 1
    f, ones = array(floats, "float"), array([1] * N, "float")
    x, y = np.array([[3, -0.5, 2, 0.5, -0.25], CHANCE.uniform(-1, 1, N)])
    n, one, two = "&(int){5}", "&(int){1}", "&(int){2}"
    values = {
        f"cblas_dsdot(5, {f}, 1, {ones}, 1)": floats.sum(dtype=float),
        f"dsdot({two}, {f}, &(int){{-3}}, {f}, {one})": floats[3::-3].astype(float) @ floats[:2],
        f"cblas_sdsdot(5, 2, {f}, 1, {ones}, 1)": 2 + floats.sum(dtype=float),
        f"SDSDOT(&(int){{0}}, &(float){{7}}, {f}, {one}, {f}, {one})": 7,
        f"cblas_idamin(4, {array(x)}, 1)": np.abs(x[:4]).argmin(),
        f"cblas_isamin(3, {array(x, 'float')}, 2)": np.abs(x[::2]).argmin(),
        f"idamin({n}, {array(x)}, {one})": np.abs(x).argmin() + 1,
    }
    cases = {f"show(&(double){{{call}}}, 1);": value for call, value in values.items()}
    for call, wanted in {
        f"cblas_daxpby(5, 2, {array(x)}, 1, -3, y, 1)": 2 * x - 3 * y,
        f"daxpby({n}, y, {array(x)}, &(int){{-1}}, &(double){{0.5}}, y + 1, {one})": [
            y[0],
            *(y[0] * x[::-1] + 0.5 * np.append(y[1:], 1))[:4],
        ],
    }.items():
        cases[f"double *y = {array([*y, 1])}; {call}; show(y, 5);"] = wanted
    assert_as_wanted(c, cases)


def banded(dense, below, above):
    """By rows, as CBLAS stores it. What lies outside the matrix must never be read."""
    rows = np.full((len(dense), LD), 1e30)
    for (i, j), value in np.ndenumerate(dense):
        if -below <= j - i <= above:
            rows[i, below + j - i] = value
    return array(rows)


def test_banded_and_packed_matrices_by_rows_are_their_dense_twins(c):
    full, (x, y) = CHANCE.uniform(1, 2, (N, N)), CHANCE.uniform(-1, 1, (2, N))
    of_y, of_a = {}, {}
    wide = np.triu(np.tril(full, 2), -1)[:4]
    for trans, wanted in ((111, np.append(wide @ x, 0)), (112, wide.T @ x[:4])):
        of_y[f"gbmv(101, {trans}, 4, 5, 1, 2, 1, {banded(wide, 1, 2)}, {LD}, x, 1, 1, y, 1)"] = (
            wanted + y
        )
    for uplo, half, widths in ((121, np.triu, (0, 2)), (122, np.tril, (2, 0))):
        kept, whole = half(full) != 0, half(full)
        band = np.triu(np.tril(whole, 2), -2)
        for kind, dense, size, stored in (
            ("b", band, "5, 2", f"{banded(band, *widths)}, {LD}"),
            ("p", whole, "5", array(whole[kept])),
        ):
            symmetric = dense + dense.T - np.diag(dense.diagonal())
            call = f"s{kind}mv(101, {uplo}, {size}, 2, {stored}, x, 1, 3, y, 1)"
            of_y[call] = 2 * symmetric @ x + 3 * y
            for trans, diag in product((111, 112), (131, 132)):
                own = dense.copy() if trans == 111 else dense.T.copy()
                np.fill_diagonal(own, 1 if diag == 132 else dense.diagonal())
                rest = f"(101, {uplo}, {trans}, {diag}, {size}, {stored}, y, 1)"
                of_y |= {f"t{kind}mv{rest}": own @ y, f"t{kind}sv{rest}": np.linalg.solve(own, y)}
        for call, update in (
            (f"spr(101, {uplo}, 5, 2, x, 1, a)", np.outer(x, x)),
            (f"spr2(101, {uplo}, 5, 2, x, 1, y, 1, a)", np.outer(x, y) + np.outer(y, x)),
        ):
            of_a[f"double *a = {array(whole[kept])}; cblas_d{call}"] = (whole + 2 * update)[kept]
    start = f"double *x = {array(x)}, *y = {array(y)};"
    cases = {f"{start} cblas_d{call}; show(y, 5);": wanted for call, wanted in of_y.items()}
    assert_as_wanted(c, cases | {f"{start} {call}; show(a, 15);": a for call, a in of_a.items()})

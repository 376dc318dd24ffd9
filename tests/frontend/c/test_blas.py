"""BLAS and LAPACK give what SciPy's do for the same arguments, under the names of Fortran and C."""

import ctypes
import random
import re

import numpy as np
import pytest
from numba.extending import get_cython_function_address

from seeds import seeds

SIDE = 7  # of every matrix in memory
VECTORS, TRIANGLE = "x incx y incy", "uplo trans diag n"
ROUTINES = {
    "vectors": {
        **dict.fromkeys(["?copy", "?swap", "?dot"], f"n {VECTORS}"),
        **dict.fromkeys(["?asum", "?nrm2", "i?amax"], "n x step"),
        "?scal": "n alpha x step",
        "?axpy": f"n alpha {VECTORS}",
        "?rot": f"n {VECTORS} alpha beta",
        "?rotg": "x y a b",
    },
    "a matrix and vectors": {
        "?gemv": "trans m n alpha a ld x incx beta y incy",
        "?gbmv": "trans m n k kl alpha a ld x incx beta y incy",
        "?ger": f"m n alpha {VECTORS} a ld",
        "?symv": "uplo n alpha a ld x incx beta y incy",
        "?sbmv": "uplo n k alpha a ld x incx beta y incy",
        "?spmv": "uplo n alpha a x incx beta y incy",
        "?syr": "uplo n alpha x incx a ld",
        "?spr": "uplo n alpha x incx a",
        "?syr2": f"uplo n alpha {VECTORS} a ld",
        "?spr2": f"uplo n alpha {VECTORS} a",
        **dict.fromkeys(["?trmv", "?trsv"], f"{TRIANGLE} a ld x incx"),
        **dict.fromkeys(["?tbmv", "?tbsv"], f"{TRIANGLE} k a ld x incx"),
        **dict.fromkeys(["?tpmv", "?tpsv"], f"{TRIANGLE} a x incx"),
    },
    "matrices": {
        "?gemm": "trans trans m n k alpha a ld b ld beta c ld",
        "?symm": "side uplo m n alpha a ld b ld beta c ld",
        "?syrk": "uplo trans n k alpha a ld beta c ld",
        "?syr2k": "uplo trans n k alpha a ld b ld beta c ld",
        **dict.fromkeys(["?trmm", "?trsm"], "side uplo trans diag m n alpha a ld b ld"),
    },
    "lapack": {
        "?getrf": "m n a ld pivots info",
        "?getrs": "trans n m a ld pivots b ld info",
        "?gesv": "n m a ld pivots b ld info",
        "?potrf": "uplo n c ld info",
        **dict.fromkeys(["?potrs", "?posv"], "uplo n m c ld b ld info"),
    },
}
OPTIONS = {"trans": ("NTC", 111), "uplo": ("UL", 121), "diag": ("NU", 131), "side": ("LR", 141)}
WHOLE = {"n": range(6), "m": range(1, 7), "k": range(4), "kl": range(3), "ld": [SIDE]}
WHOLE |= {"incx": [1, 1, 2, -1], "incy": [1, 1, -3], "step": [1, 2]}
ARRAYS = ("a", "b", "c", "x", "y")
PROGRAM = """
#include <mkl.h>
#include <stdio.h>
typedef {real} real;
real start[5][49] = {{{values}}}, a[49], b[49], c[49], x[49], y[49], *all[] = {{a, b, c, x, y}};
int pivots[7], info[1];
double result;
__attribute__((noinline)) void begin(int by_rows) {{
    for (int k = 0; k < 5; k++)
        for (int i = 0; i < 49; i++) all[k][by_rows && k < 3 ? i % 7 * 7 + i / 7 : i] = start[k][i];
    for (int i = 0; i < 7; i++) pivots[i] = i % 2 ? i : i + 1;
    result = *info = 0;
}}
__attribute__((noinline)) void show(int by_rows) {{
    double sum = result + *info;
    for (int k = 0; k < 5; k++)
        for (int i = 0; i < 49; i++)
            sum += all[k][by_rows && k < 3 ? i % 7 * 7 + i / 7 : i] * (49 * k + i + 1);
    for (int i = 0; i < 7; i++) sum += pivots[i] * (i + 1);
    printf("%.17g\\n", sum);
}}
int main(void) {{ {calls} }}
"""


def chosen(parameter, chance):
    if parameter in OPTIONS:
        return chance.choice(OPTIONS[parameter][0])
    if parameter in WHOLE:
        return chance.choice(WHOLE[parameter])
    return chance.choice([0.5, -2.0, 1.0]) if parameter in ("alpha", "beta") else None


def of_scipy(name, arguments, start):
    """The checksum that `show` prints."""
    arrays = dict(zip(ARRAYS, start.copy(), strict=True))
    arrays |= {"pivots": np.int32([1, 1, 3, 3, 5, 5, 7]), "info": np.int32([0])}
    kinds = {str: "S1", int: np.int32, float: start.dtype}
    given = [arrays[x] if v is None else np.array([v], kinds[type(v)]) for x, v in arguments]
    returns = np.ctypeslib.as_ctypes_type(start.dtype) if name[1:] in "dot asum nrm2" else None
    module = f"scipy.linalg.cython_{'lapack' if 'info' in dict(arguments) else 'blas'}"
    routine = ctypes.CFUNCTYPE(ctypes.c_int if name[0] == "i" else returns)(
        get_cython_function_address(module, name)
    )
    result = routine(*(ctypes.c_void_p(x.ctypes.data) for x in given)) or 0
    values = np.concatenate([arrays[x] for x in ARRAYS]).astype(float)
    whole = arrays["info"][0] + arrays["pivots"] @ np.arange(1, 8)
    return result + values @ np.arange(1, len(values) + 1) + whole


def in_c(name, arguments, real, form):
    """`form` is 0 for Fortran's name, or else a layout."""
    is_lapack, words = "info" in dict(arguments), []
    for parameter, value in arguments:
        if value is None:
            words += [parameter] * (parameter != "info" or not form)
        elif parameter in OPTIONS:
            letters, first = OPTIONS[parameter]
            spelt = f"'{value}'" if is_lapack else first + letters.index(value)
            words.append(spelt if form else f'"{value.lower()}"')
        else:
            words.append(
                value if form else f"&({real if type(value) is float else 'int'}){{{value}}}"
            )
    if (form and {"m", "uplo"} & dict(arguments).keys()) or (form and is_lapack):
        words.insert(0, form)
    prefix = ("LAPACKE_" if is_lapack else "cblas_") * bool(form)
    call = f"{prefix}{name}({', '.join(map(str, words))})"
    if name[0] == "i" and form and dict(arguments)["n"]:
        call += " + 1"
    returns = name[0] == "i" or name[1:] in "dot asum nrm2" or (is_lapack and form)
    return f"begin({form} == 101); {'result = ' * bool(returns)}{call}; show({form} == 101);"


@pytest.mark.random
@pytest.mark.parametrize("group", ROUTINES)
@pytest.mark.parametrize(("real", "seed"), [*zip(["float", "double"], seeds(2), strict=True)])
def test_the_values_are_scipys(c, group, real, seed):
    chance, dtype = random.Random(seed), np.dtype(real[0])
    start = np.random.default_rng(seed).uniform(1, 2, (5, SIDE**2)).astype(dtype)
    start[0] *= np.where(np.arange(SIDE**2) % 3, 1, -3)
    start[2, :: SIDE + 1] += 20  # c is positive definite
    calls = {}
    for pattern, parameters in [*ROUTINES[group].items()] * 12:
        name = pattern.replace("?", "s" if real == "float" else "d")
        arguments = [(x, chosen(x, chance)) for x in parameters.split()]
        has_rows = group != "vectors" and not re.match(r"\?[gst][bp]", pattern)
        form = chance.choice([0, 102, *[101] * has_rows])
        calls[in_c(name, arguments, real, form)] = of_scipy(name, arguments, start)
    values = ", ".join(f"{{{', '.join(map(repr, row.tolist()))}}}" for row in start)
    result = c(PROGRAM.format(real=real, values=values, calls="\n".join(calls)), check=False)
    assert result.ok, result.diagnostics
    found = dict(zip(calls, map(float, result.stdout.split()), strict=True))
    assert found == pytest.approx(calls, rel=1e-3 if real == "float" else 1e-10)

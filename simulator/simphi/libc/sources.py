"""The parts of the library that are written in C, each as the text that clang reads.

A file in `source/` is one part. A file in `source/mkl/` is one for each precision, with `real` for
the type, `$` for its letter and `@` for the suffix of its math functions. A static function there
whose first parameter is `routine` gets its public entries, that of C and that of Fortran, in the
part whose letter its name has.
"""

import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

_FOLDER = Path(__file__).parent / "source"
_PRECISIONS = (("s", "float", "f"), ("d", "double", ""))
_CORE = re.compile(r"^static (\w+) (\w+)\(const char \*routine, ([^)]*)\)", re.MULTILINE)
_HEAD = re.compile(r"^\w[\w ]* (\w+)\(", re.MULTILINE)
_COLUMN_MAJOR = "102"
# The letters of each option, and CBLAS's number for the first.
_OPTIONS = {"trans": '"NTC", 111', "uplo": '"UL", 121', "diag": '"NU", 131', "side": '"LR", 141'}

_MATH = "Sqrt InvSqrt Cbrt Exp Exp2 Exp10 Expm1 Log2 Log10 Log1p Erf Erfc ErfInv ErfcInv CdfNorm"
_MATH += " CdfNormInv Sin Cos Tan Asin Acos Atan Sinh Cosh Tanh Asinh Acosh Atanh LGamma TGamma"
_MATH += " Floor Ceil Trunc Round Rint NearbyInt"
# Vector math, by the parameters between `n` and `y`: the element of `y` for each function.
_VECTOR_MATH = {
    "const real *a": {name: f"{name.lower()}@(a[i])" for name in _MATH.split()}
    | {"Ln": "log@(a[i])", "Abs": "fabs@(a[i])", "Sqr": "a[i] * a[i]", "Inv": "1 / a[i]"},
    "const real *a, const real *b": {
        name: f"{name.lower()}@(a[i], b[i])" for name in ("Pow", "Hypot", "Atan2", "Fmax", "Fmin")
    }
    | {
        name: f"a[i] {sign} b[i]"
        for name, sign in {"Add": "+", "Sub": "-", "Mul": "*", "Div": "/"}.items()
    },
    "const real *a, real b": {"Powx": "pow@(a[i], b)"},
    "const real *a, real *z": {"SinCos": "(x = a[i], z[i] = sin@(x), cos@(x))"},
}


class LibrarySource(NamedTuple):
    """One unit of translation."""

    stem: str
    text: str
    is_mkl: bool = False

    @property
    def is_unmeasured(self) -> bool:
        """Whether it stands for tuned routines whose times no measurement tests."""
        return self.is_mkl and self.stem[1:] != "gemm"


@cache
def sources() -> list[LibrarySource]:
    found = [
        LibrarySource(x.stem, x.read_text("utf-8"), x.stem == "mkl_streams")
        for x in sorted(_FOLDER.glob("*.c"))
    ]
    files = ((x.stem, x.read_text("utf-8")) for x in sorted((_FOLDER / "mkl").glob("*.c")))
    for stem, template in (*files, *_vector_math()):
        for letter, real, suffix in _PRECISIONS:
            text = re.sub(r"\breal\b", real, template).replace("$", letter).replace("@", suffix)
            cores = (x for x in _CORE.findall(text) if x[1].removeprefix("i")[0] == letter)
            entries = (x for core in cores for x in _entries(stem == "lapack", *core))
            text = "\n".join(["#include <__mkl.h>", text, *entries])
            found.append(LibrarySource(f"{letter}{stem}", text, is_mkl=True))
    return found


@cache
def mkl_sources() -> dict[str, LibrarySource]:
    """By the name of each of their functions, the static ones too."""
    return {name: x for x in sources() if x.is_mkl for name in _HEAD.findall(x.text)}


def _vector_math() -> Iterator[tuple[str, str]]:
    """Every mode of accuracy gives the same values, in the same time."""
    for operands, elements in _VECTOR_MATH.items():
        for name, element in elements.items():
            loop = f"for (long i = 0; i < n; i++) {{ real x; y[i] = {element}; }}"
            check = f'if (n < 0) __xerbla("v${name} n", "n");'
            head = f"{name}(int n, {operands}, real *y"
            body = f"{{ {check} SHARED(n, simd, {loop}) }}"
            yield name, f"void v${head}) {body}\nvoid vm${head}, long long mode) {body}"


def _entries(is_lapack: bool, result: str, name: str, listed: str) -> Iterator[str]:
    parameters = {re.findall(r"\w+", x)[-1]: x.strip() for x in listed.split(",")}
    options = {x: _OPTIONS[kind] for x in parameters if (kind := x.partition("_")[0]) in _OPTIONS}

    def call(shown: str, own: dict[str, str], given: dict[str, str]) -> str:
        """`routine` lists the entry's own parameters, so that a wrong one can be numbered."""
        return (
            f'{name}("{shown} {" ".join(own)}", {", ".join(given.get(x, x) for x in parameters)})'
        )

    def entry(result: str, symbol: str, own: dict[str, str], value: str) -> str:
        body = value if result == "void" else f"return {value}"
        return f"{result} {symbol}({', '.join(own.values())}) {{ {body}; }}"

    public = "void" if "layout" in parameters and not is_lapack else result
    if is_lapack:
        own = parameters | {x: f"char {x}" for x in options}
        given = {x: f"__option({x}, {letters})" for x, letters in options.items()}
        yield entry(public, f"LAPACKE_{name}", own, call(f"LAPACKE_{name}", own, given))
    else:
        yield entry(public, f"cblas_{name}", parameters, call(f"cblas_{name}", parameters, {}))
    values = {x: text.split()[0] for x, text in parameters.items() if "*" not in text}
    own = parameters | {x: f"const {'char' if x in options else values[x]} *{x}" for x in values}
    own.pop("layout", None)
    given = {x: f"__option(*{x}, {options[x]})" if x in options else f"*{x}" for x in values}
    value = call(f"{name.upper():_<6}", own, given | {"layout": _COLUMN_MAJOR})
    if is_lapack:
        yield entry("void", f"{name}_", own | {"info": "int *info"}, f"*info = {value}")
    elif result == "size_t":  # a position, which Fortran counts from 1
        yield entry("int", f"{name}_", own, f"*n > 0 && *incx > 0 ? {value} + 1 : 0")
    else:
        yield entry(public, f"{name}_", own, value)

"""Advice's edits are written as the text that a programmer would write, or not at all."""

from pathlib import Path

import numpy as np
import pytest

from simphi.advice import compiled_rewrites, python_rewrites
from simphi.advice.c_edits import WithPragma
from simphi.advice.clause_edits import Redirected
from simphi.advice.nests import Blocked, Directed, Interchanged, Parallelized, SourceLoop
from simphi.diagnostics import Position
from simphi.runs.edit import NotApplicable

AT = SourceLoop(Position("x", 2), 0)
NEST = """\
def f(a, m, n):
    for i in range(1, m - 1):  # é
        for j in range(n):
            a[i, j] += i + 100 * j
"""
FOR_I, FOR_J = "for (int i = 0; i < f(m); i++)", "for (int j = 0; j < n; j++)"
OMP = "#pragma omp parallel for"


def written(edit, name, text):
    module = python_rewrites if name.endswith(".py") else compiled_rewrites
    return module.rewritten(edit, Path(name), text)


@pytest.mark.parametrize(
    ("edit", "part"),
    [
        (Parallelized(AT, {"parallel": True}), "for i in prange(1, m - 1):  # é"),
        (Directed(AT, {"simd": True}), "for i in loop(1, m - 1, simd=True):"),
        (Interchanged(AT), "for j in range(n):  # é"),
        (Blocked(AT, 4), "for j in range(4 * j_tile, min(4 * j_tile + 4, n)):"),
    ],
)
def test_a_python_nest_computes_the_same(edit, part):
    results = []
    for text in (NEST, new := written(edit, "k.py", NEST)):
        exec(text, names := {})
        names["f"](a := np.zeros((13, 11)), 13, 11)
        results.append(a)
    assert part in new and np.array_equal(*results)


@pytest.mark.parametrize(
    ("edit", "name", "old", "new"),
    [
        (
            WithPragma(AT.position, "omp simd"),
            "a.c",
            f"\n{FOR_I};",
            f"\n#pragma omp simd\n{FOR_I};",
        ),
        (Directed(AT, {"simd": True}), "a.c", f"{OMP}\n{FOR_I};", f"{OMP} simd\n{FOR_I};"),
        (
            Directed(AT, {"schedule": "guided", "chunk": None}),
            "a.c",
            f"{OMP} schedule(static) if(a != b) // why\n{FOR_I};",
            f"{OMP} if(a != b) schedule(guided) // why\n{FOR_I};",
        ),
        (Directed(AT, {"ivdep": True}), "a.f90", "\n do i = 1, n", "\n!dir$ ivdep\n do i = 1, n"),
        (
            Interchanged(AT),
            "a.c",
            f"\n{FOR_I} {{\n {FOR_J} {{\n a; b; }} // }}\n}}",
            f"\n{FOR_J} {{\n {FOR_I} {{\n a; b; }} // }}\n}}",
        ),
        (
            Interchanged(AT),
            "a.f90",
            "\ndo i = 1, m\n do j = 1, n\n end do\nenddo",
            "\ndo j = 1, n\n do i = 1, m\n end do\nenddo",
        ),
        (
            Redirected(AT.position, {"a": "in"}),
            "a.c",
            "\n#pragma offload inout(a, b : length(f(n, 2)))",
            "\n#pragma offload in(a : length(f(n, 2))) inout(b : length(f(n, 2)))",
        ),
        (
            Redirected(AT.position, {"b": "out"}),
            "a.c",
            "\n#pragma omp target map(tofrom: a[0:n], b[0:n])",
            "\n#pragma omp target map(tofrom: a[0:n]) map(from: b[0:n])",
        ),
    ],
)
def test_compiled_code_is_rewritten(edit, name, old, new):
    assert written(edit, name, old) == new


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("k.py", f"{NEST}        a[i, 0] = 0\n"),
        ("a.c", f"\n{FOR_I} {{\n {FOR_J}\n a;\n b; }}"),
        ("a.f90", "\ndo i = 1, m\n do j = 1, n\n end do\n a(i) = 0\nend do"),
    ],
)
def test_a_nest_with_more_than_its_inner_loop_is_not_interchanged(name, text):
    with pytest.raises(NotApplicable):
        written(Interchanged(AT), name, text)

"""The mistakes that are put into a solution, in each language."""

import shutil
import subprocess

import pytest

from simphi.course.mutants import mutants_of

C = """\
#include <stdlib.h>
static int table[] = {1, 2}; /* for (i = 0; i < n; i++) a = 1; */
void f(float *a, int n) {
    float *own = malloc((n + 16 - 1) / 16), sum = 1e-1;
#pragma omp parallel for simd \\
    reduction(+:sum)
    for (int i = n - 1; i > 0; i -= 2)
        if (a[i] > 0) sum += a[i], own[0] = 0; else g(a, "x = i + 1;");
    free(own);
}
"""
FORTRAN = """\
subroutine f(a, n)
    real :: a(n), s = 0  ! a(1) = n + 1
    !$OMP PARALLEL DO &
    !$OMP REDUCTION(+:s)
    DO i = 1, min(n, 9), 2
        s = s + a(i + 1) * &
            1e-1
    END DO
    !$OMP END PARALLEL DO
    call g(s)
end
"""
PYTHON = """\
TILE = 4 + 1

def f(a, n):
    '''Nothing is lost here.'''
    for i in loop(1, (n + TILE - 1) // TILE, simd=True):
        a[i] += a[i - 1]
        print(i)
"""


def changes(name, text):
    return {(x.line, x.change, x.may_be_right) for x in mutants_of(name, text)}


def test_c():
    assert changes("work.c", C) == {
        (5, "without #pragma omp parallel for simd reduction(+:sum)", True),
        (5, "without simd", True),
        (6, "without reduction(+:sum)", True),
        (7, "i = n - 1 - 2 for i = n - 1", False),
        (7, "i > 0 + 2 for i > 0", False),
        (7, "n for n - 1", False),
        (8, "without sum += a[i]", False),
        (8, "without own[0] = 0", False),
        (8, 'without g(a, "x = i + 1;")', False),
    }


@pytest.mark.parametrize(
    ("header", "changed"),
    [
        ("int i=0;i!=n;++i", ["i=0 + 1", "i!=n - 1"]),
        ("; i < n; i += 4", ["i < n - 4"]),
        ("int i = 0, j = 9; i < p->n; i++", ["i = 0 + 1", "i < p->n - 1"]),
        ("int s = 1; s < n; s *= 2", ["s = 1 + 1", "s < n - 1"]),
        ("auto &x : v", []),
    ],
)
def test_loops_as_people_write_them(header, changed):
    mutants = mutants_of("work.cpp", f"void f() {{ for ({header}) {{}} int a = 1; b < c; }}")
    assert [x.new for x in mutants] == changed


def test_fortran():
    assert changes("work.f90", FORTRAN) == {
        (3, "without !$OMP PARALLEL DO & !$OMP REDUCTION(+:s)", True),
        (4, "without REDUCTION(+:s)", True),
        (5, "i = 1 + (2) for i = 1", False),
        (5, "i = 1, min(n, 9) - (2) for i = 1, min(n, 9)", False),
        (6, "i for i + 1", False),
        (6, "without s = s + a(i + 1) * & 1e-1", False),
        (10, "without call g(s)", False),
    }


def test_python():
    loop = "loop({}, (n + TILE - 1) // TILE{})".format
    whole = loop(1, ", simd=True")
    assert changes("work.py", PYTHON) == {
        (5, f"{loop('1 + 1', ', simd=True')} for {whole}", False),
        (5, f"{loop(1, ' - 1, simd=True')} for {whole}", False),
        (5, f"{loop(1, '')} for {whole}", True),
        (6, "without a[i] += a[i - 1]", False),
        (6, "i for i - 1", False),
    }


def test_signals_and_waits_go_together_and_are_never_taken_for_right():
    text = """void f(float *x) {
        #pragma offload target(mic : 0) in(x : length(4) free_if(0)) signal(x)
        {}
        #pragma offload_wait target(mic : 0) wait(x)
    }"""
    mutants = {x.change: x for x in mutants_of("work.c", text)}
    assert [change for change, x in mutants.items() if x.may_be_right] == [
        "without in(x : length(4) free_if(0))"
    ]
    both = mutants["without any signal or wait"].text
    assert "signal" not in both and "wait" not in both and "free_if" in both
    assert {"without signal(x)", "without wait(x)"} < mutants.keys()


@pytest.mark.parametrize(
    ("compiler", "name", "text"), [("gcc", "work.c", C), ("gfortran", "work.f90", FORTRAN)]
)
def test_a_real_compiler_takes_every_mutant(compiler, name, text, tmp_path):
    """One that does not compile would fail whatever the exercise tests."""
    if not shutil.which(compiler):
        pytest.skip(f"There is no {compiler}.")
    for mutant in mutants_of(name, text):
        (tmp_path / name).write_text(mutant.text.replace("static", "void g(); static"))
        subprocess.run([compiler, "-fopenmp", "-fsyntax-only", name], cwd=tmp_path, check=True)

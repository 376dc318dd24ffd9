"""MKL's large products and factorizations: values while the budget lasts, and a time beyond it."""

import pytest

from c_programs import marked_line

MATRIX = """
    #include <mkl.h>
    ---
    long n = {n}, ld = n + 3;
    double *a = malloc(n * ld * 8), *b = malloc(n * ld * 8), *x = calloc(n, 8);
    int *pivots = malloc(n * 4);
    for (long i = 0; i < n; i++)
        for (long j = 0; j < ld; j++) b[i * ld + j] = a[i * ld + j] = {element};
"""
# The system whose solution is all ones, by rows or by columns.
SYSTEM = """
    for (long i = 0; i < n; i++)
        for (long j = 0; j < n; j++) x[i] += {row} == 101 ? a[i * ld + j] : a[j * ld + i];
    int info = {call}; // here
    double error = 0;
    for (long i = 0; i < n; i++) error += fabs(x[i] - 1);
    printf("%d %g %g", info, error, a[n] - b[n]);
"""
GENERAL = "(i + 1) % n == j ? 900 : (i * 7 + j * j) % 5"  # every column needs an interchange
SOLVERS = {
    "LAPACKE_dgesv(101, n, 1, a, ld, pivots, x, 1)": (101, GENERAL),
    "LAPACKE_dposv(102, 'U', n, 1, a, ld, x, n)": (102, "(i == j) + 1.0 / (1 + i + j)"),
}


def lines_by_id(result):
    return {found.id: found.position.line for found in result.diagnostics}


@pytest.mark.parametrize("call", SOLVERS)
def test_a_large_system_is_solved_and_beyond_the_budget_takes_the_same_time(c, call):
    row, element = SOLVERS[call]
    text = MATRIX.format(n=900, element=element) + SYSTEM.format(row=row, call=call)
    solved, timed = (
        c(text, machine="knl-7250", loop_budget=budget, check=False) for budget in (3e8, 1e8)
    )
    info, error, padding = map(float, solved.stdout.split())
    assert (info, padding) == (0, 0) and error < 1e-8
    assert not {"assumed-success", "unknown-values"} & lines_by_id(solved).keys()
    assert timed.ok and timed.stdout.startswith("0 ? ")
    assert lines_by_id(timed)["assumed-success"] == marked_line(text)
    assert timed.time_s == pytest.approx(solved.time_s, rel=0.02)


def test_a_large_singular_matrix_is_reported(c):
    text = MATRIX.format(n=700, element="i == j && i != 40")
    call = 'printf("%d", LAPACKE_dgetrf(102, n, n, a, ld, pivots));'
    assert c(text + call, check=False).stdout == "41"


def test_a_large_product_has_values_at_a_small_part_of_its_loops_cost(c):
    text = MATRIX.format(n=500, element="(i + 2 * j) % 7")
    text += """double *z = malloc(n * ld * 8), sum = 0;
        for (long i = 0; i < n * ld; i++) z[i] = 1;
        cblas_dgemm(102, 112, 111, n, n - 1, n - 2, 2, a, ld, b, ld, 3, z, ld); // here
        for (long p = 0; p < n - 2; p++) sum += a[5 * ld + p] * b[9 * ld + p];
        printf("%g %g %g", z[9 * ld + 5] - 2 * sum, z[n], z[(n - 1) * ld]);"""
    computed, timed = (c(text, loop_budget=budget, check=False) for budget in (1.3e8, 1e8))
    assert computed.stdout == "3 1 1" and "unknown-values" not in lines_by_id(computed)
    assert timed.stdout[0] == "?" and lines_by_id(timed)["unknown-values"] == marked_line(text)
    assert timed.time_s == pytest.approx(computed.time_s, rel=0.01)

"""A loop of each kind that needs more than plain lanes. numba, or gcc, has the right values."""

import numpy as np
import pytest

import simphi
from c_programs import gcc_output, marked_line, needs_gcc
from host_programs import faults
from seeds import seeds
from vectorize.random_loops import random_c_loops
from written_kernels import N, arguments

KINDS = {
    "reordered statements": "for i in range(1, n):\n  a[i] = b[i - 1] * 2\n  b[i] = index[i]",
    "reordered statements, masks": """
        for i in range(n - 1):
            if index[i] > 2: a[i] = b[i] + 1
            else: b[i + 1] = index[i] - 7""",
    "node splitting": "for i in range(n - 1):\n  a[i] = b[i] + 3\n  b[i] = a[i] * a[i + 1]",
    "only 4 lanes": "for i in range(5, n): a[i] = a[i - 5] + b[i]",
    "distribution (a dependence keeps line 9 scalar)": """
        for i in range(1, n):
            b[i] += index[i]
            a[i] = a[i - 1] / 2 + b[i]""",
    "distribution (a dependence keeps line 9 and 10 scalar)": """
        x = 1.0
        for i in range(n):
            x = x / 2 + b[i]
            a[i] = x
            index[i] = 4""",
    "wrap-around scalar 'older'": """
        old = older = 0.5
        for i in range(n):
            b[i] = a[i] + old * older
            older, old = old, a[i]""",
    "wrap-around scalar 'held'": """
        held = 3.0
        for i in range(n):
            if index[i] == 2: held = a[i]
            b[i] = held""",
    "1 strided store": "for i in range(0, n // 2, 3):\n  k += 2\n  a[k] = b[i]\nreturn k",
    "induction of 'x'": "x = 0.3\nfor i in range(n):\n  x += 0.1\n  a[i] *= x",
    "1 compressing store": """
        for i in range(n):
            if index[i] > 3:
                b[k] = a[i]
                k += 1
        return k""",
    "1 expanding load": """
        for i in range(n):
            if index[i] < 2:
                k += 1
                b[i] = a[k]""",
    "conflict detection": "for i in range(n): b[index[i]] += a[i]",
    "conflict detection, masks": "for i in range(n):\n  if b[index[i]] < 500: b[index[i]] = a[i]",
    "reduction into 'top' with its position": """
        top, place = -1, 0
        for i in range(n):
            if index[i] >= top:
                top = index[i]
                place = i
        return top, place""",
    "an early exit": """
        for i in range(n):
            b[i] = 2 * a[i]
            if a[i] > 77: return i
            index[i] = 0
        return -1""",
    "wrap-around scalar 'last', an early exit": """
        a[123], last = 0, 0.0
        for i in range(n):
            if a[i] < last: break
            last = a[i]
        return last""",
}


@pytest.mark.parametrize("trait", KINDS)
def test_the_kind(kernel, trait):
    result = kernel(KINDS[trait], simd=512)
    assert result.loops[0].vectorized and trait in result.loops[0].reason, result.loops[0].reason
    assert result.ok and result.check.max_error == 0, result.check.detail


def test_an_exit_guards_what_lies_beyond_it(kernel):
    result = kernel("for i in range(10**9):\n  if a[i] == n: return i\nreturn 0", simd=512)
    assert (result.value, result.diagnostics) == (N - 1, ())


@pytest.mark.parametrize("simd", ["off", 512])
@pytest.mark.parametrize(
    "body",
    [
        "for i in range(n):\n  if a[i] > 100: break\n  b[i] += 1",
        "i = 0\nwhile a[i] <= 100:\n  b[i] += 1\n  i += 1",
    ],
)
def test_a_loop_that_ends_early_is_counted_up_to_its_exit(kernel, body, simd):
    result = kernel(body, simd=simd, check=False)
    assert result.flops == 100 and result.loops[0].time_s > 0


def test_conflicts_cost_rounds(kernel):
    def histogram(index):
        a, b, _, n, k = arguments()
        return kernel("for i in range(n): b[index[i]] += a[i]", (a, b, index, n, k), simd=512)

    apart, paired = (histogram(np.arange(N) % period).loops[0] for period in (N, 2))
    assert (apart.mask_utilization, paired.mask_utilization) == pytest.approx((1, 0.25), abs=0.01)
    assert paired.time_s > 2 * apart.time_s


def test_lanes_that_would_not_pay_depend_on_the_machine(kernel):
    body = "for i in range(n): b[index[i]] += 1"
    loop = kernel(body, machine="knc-7120p", simd="auto").loops[0]
    assert loop.reason.startswith("it would not pay")
    assert kernel(body, machine="knc-7120p", simd=512).loops[0].vectorized


def test_an_error_exit_does_not_keep_a_loop_scalar(c):
    text = """
        float a[99] = {[70] = -2};
        for (int i = 0; i < 99; i++) { // here
            if (a[i] < 0) { printf("%d %g", i, a[i - 1]); exit(0); }
            a[i] += i;
        }
    """
    result = c(text, simd=512)
    assert (result.stdout, faults(result)) == ("70 69", [])
    assert next(x for x in result.loops if x.line == marked_line(text)).vectorized


@pytest.mark.parametrize(
    ("loop", "trait", "printed"),
    [
        ("for (int i = 0; i < 99; i++) if (b[i] % 3) a[j++] = b[i];", "compressing", "66 16"),
        ("for (int i = 0; i < 99; i++) if (b[i] % 3) a[++j] = b[i];", "compressing", "66 14"),
        ("for (int i = 0; i < 99; i++) if (b[i] % 3) *p++ = b[i];", "compressing", "0 16"),
        ("for (int i = 0; i < 99; i++) { a[j] = b[i]; j += b[i] % 3 > 0; }", "induction", "66 16"),
        ("while (j < 99 && b[j] != 40) a[j] = 7, j++;", "early exit", "40 7"),
        ('_Pragma("omp simd") for (int i = 0; i < 97; i++) { PRIVATE }', "directive", "0 22"),
    ],
)
def test_the_spellings_of_c(c, loop, trait, printed):
    text = f"""
        #define PRIVATE int v[3]; for (int k = 0; k < 3; k++) v[k] = b[i + k]; a[i] = v[0] + v[2];
        int a[100] = {{0}}, b[99], j = 0, *p = a;
        for (int i = 0; i < 99; i++) b[i] = i;
        {loop} // here
        printf("%d %d", j, a[10]);
    """
    result = c(text, simd=512)
    assert (result.stdout, faults(result), result.ok) == (printed, [], True)
    assert trait in next(x for x in result.loops if x.line == marked_line(text)).reason


@needs_gcc
@pytest.mark.random
@pytest.mark.parametrize("seed", seeds(24))
def test_random_loops_over_overlapping_pointers_print_what_gccs_build_does(tmp_path, seed):
    (path := tmp_path / "loops.c").write_text(random_c_loops(seed))
    result = simphi.run(path, simd=512)
    assert result.ok and result.stdout == gcc_output(path, tmp_path)


def test_some_of_the_random_loops_run_in_lanes(tmp_path):
    """Or the comparison above would prove nothing. A few seeds give no such loop."""
    (path := tmp_path / "loops.c").write_text(random_c_loops(0))
    loops = simphi.run(path, simd=512, check=False).loops
    assert any(x.vectorized for x in loops if x.function[1:].isdigit())

"""Each way of vectorizing that courses teach. The expected outputs were worked out on paper."""

import pytest

from c_programs import marked_line
from host_programs import faults

DATA = """
    ---
    float *a = _mm_malloc(1024, 64), *b = _mm_malloc(1024, 64), *d = _mm_malloc(1024, 64);
    int n = 100;
    for (int k = 0; k < 256; k++) a[k] = 1, b[k] = k, d[k] = 2;
"""


@pytest.fixture
def marked(c):
    """The output, and the report on the loop at the line that is marked."""

    def run(outside, inside, **settings):
        text = f"{outside}{DATA}{inside}"
        result = c(text, **settings)
        assert faults(result) == [] and result.ok
        return result.stdout, next(x for x in result.loops if x.line == marked_line(text))

    return run


@pytest.mark.parametrize(("qualifier", "tested"), [("restrict", False), ("", True)])
def test_restrict_saves_the_test_for_overlap(marked, qualifier, tested):
    function = f"""
    void add(float *{qualifier} z, float *x, float *y, int n) {{
        for (int k = 0; k < n; ++k) z[k] = x[k] + y[k]; // here
    }}"""
    output, loop = marked(function, 'add(a, b, d, n); printf("%g", a[99]);')
    assert (output, loop.vector_length, "run-time test" in loop.reason) == ("101", 16, tested)


def test_a_bound_behind_a_pointer_under_ivdep(marked):
    function = """
    float products(float *z, float *x, float *y, int *count) {
        float sum = 0;
    #pragma ivdep
        for (int k = 0; k < *count; k++) { z[k] = x[k] * y[k]; sum = sum + z[k]; } // here
        return sum;
    }"""
    output, loop = marked(function, 'printf("%g", products(a, b, d, &n));')
    assert (output, loop.reason) == ("9900", "vectorized, with reduction into 'sum'")


@pytest.mark.parametrize(
    ("clauses", "heading", "body", "lanes", "printed"),
    [
        ("", "k++", "a[k] = a[k] + b[k] + d[k] + d[k + 1] + b[k + 1];", 16, "202 0 0"),
        ("vectorlength(4)", "k++", "a[k] += b[k] + d[k];", 4, "101 0 0"),
        ("linear(j:2)", "k += 2", "j += 2; a[k] += b[n - j + 1];", 16, "2 100 0"),
        ("reduction(+:j)", "++k", "j = j + (int)b[k];", 16, "1 4950 0"),
        (
            "private(t) reduction(+:s)",
            "k++",
            "t = (k + .5) / n; s += 4 / (1 + t * t);",
            8,
            "1 0 314.16",
        ),
        ("lastprivate(j) firstprivate(n)", "k++", "j = k + n; a[k] = j;", 16, "198 199 0"),
    ],
)
def test_the_clauses_of_simd(marked, clauses, heading, body, lanes, printed):
    text = f"""int j = 0; double s = 0, t;
    #pragma simd {clauses}
    for (int k = 0; k < n; {heading}) {{ {body} }} // here
    printf("%g %d %.5g", a[98], j, s);"""
    output, loop = marked("", text)
    assert (output, loop.vector_length) == (printed, lanes)


@pytest.mark.parametrize(
    ("statement", "printed"),
    [
        ("z[:] = x[:] + y[:] * x[:];", "3 6 9 12 15 18"),
        ("z[1:3] = x[0:3:2];", "0 1 3 5 0 0"),
        ("z[0:6] = x[5:6:-1];", "6 5 4 3 2 1"),
        ("z[:] = twice(x[:]);", "2 4 6 8 10 12"),
        ("z[0] = __sec_reduce_add(x[:]); z[1] = __sec_reduce_max(x[0:3]);", "21 3 0 0 0 0"),
        ("z[0] = __sec_reduce_min_ind(at[:]); z[1] = __sec_reduce_mul(y[:]);", "4 64 0 0 0 0"),
        ("if (x[:] > 4) { z[:] = x[:]; } else z[:] = -1;", "-1 -1 -1 -1 5 6"),
        ("z[:] = x[at[:]];", "3 2 6 5 1 4"),
        ("z[at[:]] = x[:];", "5 2 1 6 4 3"),
        ("z[:] = __sec_shift_right(x[:], 2, 9);", "9 9 1 2 3 4"),
        ("z[:] = __sec_shift_left(x[:], 2, 9);", "3 4 5 6 9 9"),
        ("z[:] = __sec_rotate_right(x[:], 2);", "5 6 1 2 3 4"),
        ("z[:] = __sec_rotate_left(x[:], 2);", "3 4 5 6 1 2"),
        ("int m[2][3]; m[:][:] = 7; m[1][:] = x[0:3]; z[0:2] = m[:][1];", "7 2 0 0 0 0"),
        ("z[:] = __sec_implicit_index(0) * 2;", "0 2 4 6 8 10"),
        ("z[0] = dot(6, x, y);", "42 0 0 0 0 0"),
    ],
)
def test_array_notation(c, statement, printed):
    result = c(f"""
        __declspec(vector) int twice(int v) {{ return 2 * v; }}
        int dot(unsigned size, int u[size], int v[size]) {{
            return __sec_reduce_add(u[0:size] * v[0:size]);
        }}
        ---
        int x[6] = {{1, 2, 3, 4, 5, 6}}, y[6] = {{2, 2, 2, 2, 2, 2}}, z[6] = {{0}};
        int at[6] = {{2, 1, 5, 4, 0, 3}};
        {statement}
        for (int k = 0; k < 6; k++) printf(" %d" + !k, z[k]);
    """, simd=512)  # fmt: skip
    assert (result.stdout, faults(result), result.ok) == (printed, [], True)


def test_sections_of_dynamic_arrays_under_cilk_for(c):
    text = r"""
        #include <cilk\cilk.h>
        void saxpy(int m, float s, float x[m], float y[m]) { y[0:m] += s * x[0:m]; }
        void main(void) {
            int n = 2048;
            const int m = 256;
            float *x = new float[n], *y = new float[n];
            x[0:n] = 3; y[0:n] = 1;
            cilk_for (int k = 0; k < n; k += m) saxpy(m, 2.0, &x[k], &y[k]);
            printf("%g", __sec_reduce_add(y[0:n]) / n);
            delete[] x;
        }
    """
    result = c(text, name="lab.cpp")
    assert (result.stdout, faults(result)) == ("7", [])
    assert {(x.function, x.parallel, x.vectorized) for x in result.loops} >= {
        ("main", True, False),
        ("saxpy", False, True),
    }


@pytest.mark.parametrize(
    ("mark", "call"),
    [
        ("__declspec(vector)", "for (int k = 0; k < n; k++) a[k] = pair(b, d, k);"),
        ("#pragma omp declare simd uniform(x, y)\n", "a[0:n] = pair(b, d, at[0:n]);"),
        ("__attribute__((vector))", "for (int k = 0; k < n; k++) a[k] = root(b, d, k);"),
    ],
)
def test_elemental_functions(marked, mark, call):
    functions = f"""
    {mark} __attribute__((noinline)) float pair(float *x, float *y, int k) {{ return x[k] + y[k]; }}
    __declspec(vector) float root(float *x, float *y, int k) {{
        return sqrtf(pair(x, y, k)) * 10;
    }}"""
    text = f"""int at[100]; at[:] = __sec_implicit_index(0);
    {call} // here
    printf("%g %g", a[98], pair(b, d, 1));"""
    output, loop = marked(functions, text)
    assert (output, loop.vector_length) == ("100 3", 16)


def test_promises_of_alignment(marked):
    function = """
    __declspec(align(64)) float first[96], second[96] __attribute__((aligned(64)));
    void cross(float *restrict x, int n, int near, int far) {
        __assume_aligned(x, 64);
        __assume(near % 16 == 0);
        __assume(far % 16 == 0);
        for (int k = 0; k < n; k++) first[k] += x[k] + x[k + near] + x[k - near] - x[k - far];
    #pragma simd
    #pragma vector aligned
        for (int k = 0; k < n; k++) second[k] += first[k] * x[k]; // here
    }"""
    output, loop = marked(function, 'cross(b + 64, 96, 16, 32); printf("%g", second[0]);')
    assert (output, loop.mask_utilization) == ("10240", 1)  # (3 * 64 - 32) * 64


ROUNDED = """
    int threads, whole = n = 250;
    #pragma omp parallel
    #pragma omp master
    { threads = omp_get_num_threads(); %s }
    #pragma omp parallel for
    %s
    for (int k = 0; k < whole; k++) b[k] = 2 * b[k]; // here
    for (int k = whole; k < n; k++) b[k] = 2 * b[k];
    printf("%%g", b[249] + b[1]);
"""


def test_threads_whose_chunks_are_rounded_need_no_masks(marked):
    rounding = "whole = n / threads / 16 * threads * 16;"
    output, plain = marked("", ROUNDED % ("", ""), threads=3)
    same, rounded = marked("", ROUNDED % (rounding, "#pragma vector aligned"), threads=3)
    assert output == same == "500"
    assert (plain.mask_utilization, rounded.mask_utilization) == (pytest.approx(250 / 288), 1)


@pytest.mark.parametrize(
    "body", ["for (int j = starts[r]; j < starts[r + 1]; ++j) a[r] += b[j] * d[at[j]];", "row(r);"]
)
def test_the_outer_loop_of_a_sparse_product(marked, body):
    function = """
    #define row(r) row_of(a, r, b, d, at, starts)
    __declspec(vector(uniform(y, v, x, at, starts), linear(r)))
    void row_of(float *y, int r, float *v, float *x, int *at, int *starts) {
        for (int j = starts[r]; j < starts[r + 1]; ++j) y[r] += v[j] * x[at[j]];
    }"""
    text = f"""int starts[21], at[200];
    for (int r = 0; r <= 20; r++) starts[r] = r * (r - 1) / 2;
    at[:] = 3;
    #pragma simd
    for (int r = 0; r < 20; ++r) {{ a[r] = 0; {body} }} // here
    printf("%g %g", a[0], a[4]);"""
    output, loop = marked(function, text)
    assert (output, loop.vector_length) == ("0 60", 16)  # 2 * (6 + 7 + 8 + 9)
    assert loop.mask_utilization < 0.6


def test_hints_that_change_no_value(marked):
    text = """
    #pragma novector
    #pragma unroll(2)
    #pragma prefetch b:1:16
    for (int k = 0; k < n; k++) { _mm_prefetch((char *)&b[k + 8], 2); a[k] = b[k]; } // here
    printf("%g", a[7]);"""
    output, loop = marked("", text)
    assert (output, loop.vectorized) == ("7", False)

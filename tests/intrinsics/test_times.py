"""Loops in intrinsics are timed as the instructions they are: as their vectorized twins."""

import pytest

import simphi

KNC, KNL, HOST = "knc-7120p", "knl-7250", "xeon-e5-2670"


def program(functions, size, repeats=1):
    """Each function is called on three aligned arrays, after a call that warms the caches."""
    calls = "".join(
        f"{name}(a, b, c, {size}); start = omp_get_wtime();"
        f"for (int r = 0; r < {repeats}; r++) {name}(a, b, c, {size});"
        'printf("%g\\n", omp_get_wtime() - start);\n'
        for name in functions
    )
    defined = "".join(
        f"__attribute__((noinline)) void {name}"
        f"(float *restrict a, float *restrict b, float *restrict c, int n) {{\n{body}\n}}\n"
        for name, body in functions.items()
    )
    return f"""#include <immintrin.h>
        #define AT(p) _mm512_load_ps(p)
        #define ALL(x) _mm512_set1_ps(x)
        {defined}---
        float *a = _mm_malloc(4L * {size}, 64), *b = _mm_malloc(4L * {size}, 64);
        float *c = _mm_malloc(4L * {size}, 64);
        #pragma omp parallel for
        for (int i = 0; i < {size}; i++) a[i] = b[i] = c[i] = i * 37L % {size};
        double start;
        {calls}"""


def seconds(c, functions, size, repeats=1, **settings):
    result = c(program(functions, size, repeats), **{"check": False} | settings)
    assert result.ok, result.diagnostics
    return dict(zip(functions, map(float, result.stdout.split()), strict=True))


def triad(team="", store="store", hint=""):
    return {
        "twin": f"{team}\n#pragma vector aligned {hint}\n"
        "for (int i = 0; i < n; i++) a[i] = b[i] + 3 * c[i];",
        "own": f"{team}\nfor (int i = 0; i < n; i += 16)"
        f"_mm512_{store}_ps(a + i, _mm512_add_ps(AT(b + i), _mm512_mul_ps(ALL(3), AT(c + i))));",
    }


DOT = {
    "twin": """float s = 0;
        #pragma vector aligned
        #pragma unroll(4)
        for (int i = 0; i < n; i++) s += b[i] * c[i];
        *a = s;""",
    "own": """__m512 s = ALL(0), t = s, u = s, v = s;
        for (int i = 0; i < n; i += 64) {
            s = _mm512_fmadd_ps(AT(b + i), AT(c + i), s);
            t = _mm512_fmadd_ps(AT(b + i + 16), AT(c + i + 16), t);
            u = _mm512_fmadd_ps(AT(b + i + 32), AT(c + i + 32), u);
            v = _mm512_fmadd_ps(AT(b + i + 48), AT(c + i + 48), v);
        }
        *a = _mm512_reduce_add_ps(s + t + u + v);""",
}
NBODY = {
    "twin": """
        #pragma omp parallel for simd aligned(a, b, c : 64)
        for (int i = 0; i < n; i++) {
            float x = b[i], y = c[i], f = 0, g = 0;
            for (int j = 0; j < n; j++) {
                float dx = b[j] - x, dy = c[j] - y, r = 1 / sqrtf(dx * dx + (dy * dy + 1));
                f += dx * (r * r * r), g += dy * (r * r * r);
            }
            a[i] = f + g;
        }""",
    "own": """
        #ifdef __KNC__
        #define _mm512_rsqrt28_ps _mm512_rsqrt23_ps
        #endif
        #pragma omp parallel for
        for (int i = 0; i < n; i += 16) {
            __m512 x = AT(b + i), y = AT(c + i), f = ALL(0), g = f;
            for (int j = 0; j < n; j++) {
                __m512 dx = _mm512_sub_ps(ALL(b[j]), x), dy = _mm512_sub_ps(ALL(c[j]), y);
                __m512 r = _mm512_rsqrt28_ps(_mm512_fmadd_ps(dx, dx, dy * dy + 1));
                r = _mm512_mul_ps(_mm512_mul_ps(r, r), r);
                f = _mm512_fmadd_ps(dx, r, f), g = _mm512_fmadd_ps(dy, r, g);
            }
            _mm512_store_ps(a + i, f + g);
        }""",
}
GATHER = {
    "twin": "int *k = (int *)c;\nfor (int i = 0; i < n; i++) k[i] = i * 1031L % n;"
    "for (int r = 0; r < 8; r++)\n#pragma vector aligned always\n"
    "for (int i = 0; i < n; i++) a[i] += b[k[i]];",
    "own": "int *k = (int *)c;\nfor (int i = 0; i < n; i++) k[i] = i * 1031L % n;"
    "for (int r = 0; r < 8; r++) for (int i = 0; i < n; i += 16)"
    "_mm512_store_ps(a + i, AT(a + i) + _mm512_i32gather_ps(_mm512_load_epi32(k + i), b, 4));",
}
TEAM = "#pragma omp parallel for"


@pytest.mark.parametrize("machine", [KNC, KNL])
@pytest.mark.parametrize(
    ("functions", "size", "settings"),
    [
        (triad(), 2048, {"repeats": 2000}),
        (triad(), 2**15, {"repeats": 50}),
        (triad(TEAM), 15 * 2**19, {"threads": 120, "streaming_stores": "never"}),
        (triad(TEAM, "STREAM", "nontemporal"), 15 * 2**19, {"threads": 120}),
        (DOT, 2048, {"repeats": 2000}),
        (DOT, 2**21, {}),
        (NBODY, 3840, {"threads": 120}),
        (GATHER, 2**19, {}),
    ],
    ids=["triad in L1", "in L2", "in memory", "streamed", "dot", "long dot", "N-body", "gather"],
)
def test_a_loop_takes_as_long_as_its_twin(c, machine, functions, size, settings):
    stream = "storenrngo" if machine == KNC else "stream"
    functions = {name: body.replace("STREAM", stream) for name, body in functions.items()}
    found = seconds(c, functions, size, machine=machine, **settings)
    assert found["own"] == pytest.approx(found["twin"], rel=0.15)


def test_the_stores_that_read_nothing(c):
    """github.com/xuzhiren023/gcc_knc measured 83.5 and 114.1 GB/s. The second is fitted."""
    functions = {
        name: f"{TEAM}\nfor (int i = 0; i < n; i += 16) _mm512_{name}_ps(a + i, ALL(1));"
        for name in ("store", "storenr", "storenrngo")
    }
    found = seconds(c, functions, size := 15 * 2**21, threads=240)
    rates = [4 * size / time / 1e9 for time in found.values()]
    assert rates[:2] == pytest.approx([83.5, 114.1], rel=0.1) and rates[2] > rates[1]


def test_the_forms_of_an_inner_product_without_the_vectorizer(c):
    functions = {
        "plain": "float total = 0; for (int i = 0; i < n; i++) total += b[i] * c[i]; *a = total;",
        "unrolled": """float total[4] = {0};
            for (int i = 0; i < n; i += 4) {
                total[0] += b[i] * c[i], total[1] += b[i + 1] * c[i + 1];
                total[2] += b[i + 2] * c[i + 2], total[3] += b[i + 3] * c[i + 3];
            }
            *a = total[0] + total[1] + total[2] + total[3];""",
        "intrinsics": """__m128 total = _mm_setzero_ps();
            for (int i = 0; i < n; i += 4)
                total = _mm_add_ps(total, _mm_mul_ps(_mm_loadu_ps(b + i), _mm_loadu_ps(c + i)));
            *a = total[0] + total[1] + total[2] + total[3];""",
    }
    found = seconds(c, functions, 2048, 500, machine=HOST, compiler="icc -O2 -no-vec")
    assert found["intrinsics"] < found["unrolled"] < found["plain"]
    assert found["plain"] / found["intrinsics"] == pytest.approx(4, rel=0.15)


def test_a_vector_across_two_lines_costs_more(c):
    functions = {
        name: f"for (int i = 0; i < n - 16; i += 16) _mm512_storeu_ps(a + i + {k}, AT(b + i));"
        for k, name in enumerate(("aligned", "shifted"))
    }
    found = seconds(c, functions, 2048, 500, machine=KNL)
    assert found["shifted"] > 2 * found["aligned"]


def test_the_survey_shows_lanes_and_masks_as_for_any_loop():
    survey = {loop.function: loop for loop in simphi.advise("c_intrinsics", machine=KNC).survey}
    own, twin = survey["with_intrinsics"], survey["plain"]
    assert (own.vectorized, own.vector_length) == (True, 16)
    assert own.mask_utilization == pytest.approx(twin.mask_utilization, abs=0.001)
    assert own.flops == twin.flops
    assert own.lanes[1][-1].cells == twin.lanes[1][-1].cells
    assert own.lanes[1][-1].cells[:4] == (None, None, 18, 19)
    assert [access.aligned for access in own.accesses] == [True] * 3

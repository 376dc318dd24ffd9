"""Vectors wherever C can put them, against gcc. SSE2 is on every computer that gcc targets here."""

import pytest

from c_programs import faults_by_line, gcc_output, needs_gcc

HEAD = """#include <immintrin.h>
void show(__m128 v) {
    float r[4];
    _mm_storeu_ps(r, v), printf("%g %g %g %g\\n", r[0], r[1], r[2], r[3]);
}
"""
PROGRAMS = {
    "calls and recursion": """
        __attribute__((noinline)) __m128 power(__m128 x, int n) {
            return n ? _mm_mul_ps(x, power(x, n - 1)) : _mm_set1_ps(1);
        }
        ---
        __m128 (*f)(__m128, int) = power;
        show(f(_mm_set_ps(1, 2, 3, 4), 5));""",
    "unions, structs and globals": """
        union { __m128 v; float f[4]; int i[4]; } u;
        struct { char tag; __m128 v[2]; } s = {1, {{1, 2, 3, 4}, {5}}};
        static const __m128 ones = {1, 1, 1, 1};
        __m128 zeros[3];
        ---
        u.v = _mm_add_ps(s.v[0], ones);
        for (int k = 0; k < 9; k++) u.f[k % 4] += 1, u.v = _mm_add_ps(u.v, s.v[1]), u.i[3] ^= k;
        show(u.v), show(zeros[2]);
        printf("%zu %zu %d\\n", sizeof s, sizeof(__m128d), (int)((char *)s.v - (char *)&s));""",
    "operators and subscripts": """
        typedef unsigned four __attribute__((vector_size(16)));
        ---
        __m128 a = {1, 2, 3, 4}, b = -a * 2 + a / (__m128){2, 2, 4, 4};
        b[1] = 7, b += a, b -= 1;
        show(b), show(a[0] > 0 ? a : b), show((__m128)((__m128i)b & (__m128i)a));
        four n = {1, 2, 3, -4};
        n = (~n >> 1) * n ^ 5;
        for (int k = 0; k < 4; k++) printf("%u %g\\n", n[k], (a + b)[k]);""",
    "casts of pointers": """
        float a[64] __attribute__((aligned(16))), total = 0;
        for (int i = 0; i < 64; i++) a[i] = i;
        __m128 *p = (__m128 *)a, sum = _mm_setzero_ps();
        for (int i = 1; i < 16; i++) p[i] = _mm_add_ps(p[i - 1], p[i]), sum = _mm_add_ps(sum, *p);
        for (int k = 0; k < 4; k++) total += ((float *)&sum)[k];
        show(p[15]), printf("%g\\n", total);""",
    "vectors that overlap": """
        float a[40] = {1, 2, 3, 4, 5};
        for (int i = 0; i < 30; i++) {
            _mm_storeu_ps(a, _mm_add_ps(_mm_loadu_ps(a), _mm_loadu_ps(a + 1)));
            a[2] -= 1;
            _mm_storeu_ps(a + i + 2, _mm_loadu_ps(a + i));
        }
        show(_mm_loadu_ps(a)), show(_mm_loadu_ps(a + 30));""",
    "integers under vectors": """
        void bump(int *p, int n) {
            for (int i = 0; i < n; i++) {
                __m128i v = _mm_loadu_si128((__m128i *)p);
                _mm_storeu_si128((__m128i *)p, _mm_add_epi32(v, _mm_set1_epi32(p[1])));
            }
        }
        ---
        int *p = (int *)calloc(4, sizeof *p);
        p[1] = 1, bump(p, 10), printf("%d %d\\n", p[0], p[3]);""",
    "a loop that its lanes end": """
        __m128 c = _mm_set_ps(0.3, 0.26, -1, 0.5), z = c;
        __m128i counts = _mm_setzero_si128();
        for (int n = 0; n < 1000; n++) {
            __m128 alive = _mm_cmplt_ps(z, _mm_set1_ps(2));
            if (_mm_movemask_ps(alive) == 2) break;
            counts = _mm_sub_epi32(counts, _mm_castps_si128(alive));
            z = _mm_add_ps(_mm_mul_ps(z, z), c);
        }
        show(_mm_cvtepi32_ps(counts));""",
    "teams": """
        #pragma omp declare reduction(add : __m128 : omp_out = omp_out + omp_in)
        ---
        __m128 step = _mm_set_ps(1, 2, 3, 4), total = _mm_setzero_ps(), sum = total;
        #pragma omp parallel firstprivate(step)
        {
            __m128 own = _mm_set1_ps(omp_get_thread_num());
            for (int t = 0; t < 50; t++) {
                own = _mm_add_ps(own, step);
                #pragma omp barrier
            }
            #pragma omp critical
            total = _mm_add_ps(total, own);
        }
        #pragma omp parallel for reduction(add : sum)
        for (int i = 0; i < 1000; i++) sum = _mm_add_ps(sum, step);
        show(total), show(sum);""",
    "a long time loop": """
        __m128 v = _mm_setzero_ps();
        static float a[64];
        for (int t = 0; t < 3000; t++) {
            v = _mm_add_ps(v, _mm_set_ps(1, 0, 0, 0));
            #pragma omp parallel for
            for (int i = 0; i < 64; i += 4) _mm_storeu_ps(a + i, v);
        }
        show(v), show(_mm_loadu_ps(a + 60));""",
    "a transpose": """
        __m128 r[4];
        for (int k = 0; k < 4; k++) r[k] = _mm_setr_ps(k, k + 4, k + 8, k + 12);
        _MM_TRANSPOSE4_PS(r[0], r[1], r[2], r[3]);
        __m128 t = r[0];
        r[0] = r[1], r[1] = t;
        show(r[0]), show(_mm_shuffle_ps(r[1], r[3], _MM_SHUFFLE(0, 1, 2, 3)));""",
}
IN_CPP = """
    #include <vector>
    struct Four {
        __m128 v;
        Four(__m128 v = _mm_setzero_ps()) : v(v) {}
        operator const __m128 &() const { return v; }
        template <int K> Four spread() const { return _mm_shuffle_ps(v, v, K * 0x55); }
    };
    inline Four operator*(const Four &a, const Four &b) { return _mm_mul_ps(a, b); }
    int kind(__m128) { return 1; }
    int kind(__m128i) { return 2; }
    template <class T> T twice(T x) { return x + x; }
    ---
    std::vector<Four> all(8, _mm_set_ps(1, 2, 3, 4));
    for (auto &each : all) each = each * each.spread<1>();
    auto last = [&](__m128 by) { return _mm_sub_ps(all.back(), by); };
    show(last(twice(__m128{1, 2}))), show(__m128());
    printf("%d %d\\n", kind(all[0].v), kind(_mm_setzero_si128()));"""


def with_head(text):
    return HEAD + text if "---" in text else f"{HEAD}---{text}"


@needs_gcc
@pytest.mark.parametrize(
    ("text", "name"),
    [*((text, "lab.c") for text in PROGRAMS.values()), (IN_CPP, "lab.cpp")],
    ids=[*PROGRAMS, "C++"],
)
def test_it_prints_what_gcc_does(c, tmp_path, text, name):
    result = c(with_head(text), name, machine="knl-7250")
    assert faults_by_line(result) == []
    path = tmp_path / name
    path.write_text(path.read_text().replace("#include <offload.h>", ""))
    assert result.stdout == gcc_output(path, tmp_path)


def test_floats_may_be_stored_over_integers(c):
    text = """#include <immintrin.h>
        __attribute__((noinline)) int sum(int *p, int *same, int n) {
            int total = 0;
            for (int i = 0; i < n; i++)
                _mm512_storeu_ps(same, (__m512)_mm512_set1_epi32(i)), total += p[2];
            return total;
        }
        ---
        int *p = calloc(16, sizeof *p);
        printf("%d", sum(p, p, 10));"""
    assert c(text, machine="knl-7250").stdout == "45"


def test_each_side_of_an_offload_runs_its_own(c):
    result = c("""
        #include <immintrin.h>
        __attribute__((target(mic))) float sum(const float *a) {
        #ifdef __MIC__
            return 100 + _mm512_reduce_add_ps(_mm512_load_ps(a));
        #else
            return _mm_cvtss_f32(_mm_load_ps(a + 4));
        #endif
        }
        ---
        float a[16] __attribute__((aligned(64))), there;
        for (int i = 0; i < 16; i++) a[i] = i;
        __m512 doubled;
        #pragma offload target(mic) in(a) out(doubled)
        there = sum(a), doubled = _mm512_add_ps(_mm512_load_ps(a), _mm512_load_ps(a));
        printf("%g %g %g", sum(a), there, doubled[15]);""")
    assert (result.stdout, faults_by_line(result)) == ("4 220 30", [])

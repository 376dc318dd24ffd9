"""What a machine lacks is refused by name, and what would fault on it faults at its line."""

import pytest

from c_programs import faults_by_line, marked_line
from simphi import InputError

HEAD = """#include <immintrin.h>
__m128 x; __m256 y; __m512 z; __m512i n;
float a[64] __attribute__((aligned(64)));
---
"""
KNC, KNL, HOST = "knc-7120p", "knl-7250", "xeon-e5-2670"


@pytest.mark.parametrize(
    ("machine", "call", "words"),
    [
        (KNC, "x = _mm_add_ps(x, x)", ["SSE", "Knights Corner", "is _mm512_add_ps."]),
        (KNC, "z = _mm512_loadu_ps(a)", ["AVX-512F", "is _mm512_loadunpacklo_ps."]),
        (KNC, "z = _mm512_maskz_mul_ps(1, z, z)", ["is _mm512_mask_mul_ps."]),
        (KNC, "z = _mm512_rsqrt28_ps(z)", ["AVX-512ER", "is _mm512_rsqrt23_ps."]),
        (KNL, "n = _mm512_add_epi16(n, n)", ["AVX-512BW", "is _mm256_add_epi16."]),
        (KNL, "z = _mm512_and_ps(z, z)", ["AVX-512DQ", "_and_"]),
        (KNL, "y = _mm256_mask_add_ps(y, 1, y, y)", ["AVX-512VL", "is _mm512_mask_add_ps."]),
        (KNL, "z = _mm512_swizzle_ps(z, _MM_SWIZ_REG_CDAB)", ["Corner", "is _mm512_permute_ps."]),
        (KNL, "_mm512_storenrngo_ps(a, z)", ["Knights Landing", "is _mm512_stream_ps."]),
        (KNL, "z = _mm512_fixupimm_ps(z, z, n, 0)", ["_mm512_fixupimm_ps is not among"]),
        (KNL, "z = _mm512_fmad_ps(z, z, z)", ["is not among", "is _mm512_fmadd_ps."]),
        (HOST, "y = _mm256_fmadd_ps(y, y, y)", ["FMA"]),
        (HOST, "z = _mm512_add_ps(z, z)", ["is _mm256_add_ps."]),
        (KNL, "z = _mm512_add_round_ps(z, z, _MM_FROUND_TO_ZERO)", ["not with 3"]),
        (KNL, "z = _mm512_i32gather_ps(n, a, 3)", ["1, 2, 4, 8"]),
        (KNL, "x = _mm_shuffle_ps(x, x, rand())", ["a constant for argument 3"]),
        (KNL, "_MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON)", ["control register"]),
        (KNL, "int (*f)(unsigned) = _mm_popcnt_u32; f(1)", ["_mm_popcnt_u32"]),
    ],
)
@pytest.mark.parametrize("name", ["lab.c", "lab.cpp"])
def test_a_refusal(c, machine, call, words, name):
    text = f"{HEAD}{call}; // here"
    with pytest.raises(InputError) as raised:
        c(text, name, machine=machine)
    found = raised.value.diagnostics[0]
    assert [word for word in words if word not in found.message] == [], found.message
    assert found.position.line == marked_line(text) or "(*f)" in call


def test_the_host_refuses_what_only_its_card_has(c):
    text = f"""{HEAD}
        #pragma offload target(mic) inout(a)
        _mm512_store_ps(a, _mm512_set1_ps(1));
        _mm512_store_ps(a, _mm512_set1_ps(2)); // here"""
    with pytest.raises(InputError) as raised:
        c(text)
    assert raised.value.diagnostics[0].position.line == marked_line(text)


@pytest.mark.parametrize(
    ("id", "machine", "statements"),
    [
        ("misaligned", KNL, "x = _mm_load_ps(a + 1); // here"),
        ("misaligned", KNL, "*(__m256 *)(a + 4) = y; // here"),
        ("misaligned", KNL, "_mm512_mask_store_ps(a + 8, 1, z); // here"),
        ("misaligned", KNL, "_mm512_stream_ps(a + 8, z); // here"),
        ("misaligned", KNC, "for (int i = 0; i < 40; i += 8)\nz += _mm512_load_ps(a + i); // here"),
        ("misaligned", KNC, "z = _mm512_extload_ps(a + 2, 0, _MM_BROADCAST_4X16, 0); // here"),
        ("out-of-bounds", KNL, "z = _mm512_loadu_ps(a + 49); // here"),
        ("out-of-bounds", KNL, "z = _mm512_maskz_loadu_ps(0x11, a + 60); // here"),
        ("out-of-bounds", KNL, "z = _mm512_i32gather_ps(_mm512_set1_epi32(64), a, 4); // here"),
        (
            "out-of-bounds",
            KNL,
            "for (int i = 0; i < 64; i += 12)\n_mm512_storeu_ps(a + i, z); // here",
        ),
        ("unset-read", KNL, "__m512 sum;\nz = _mm512_add_ps(sum, z); // here"),
        ("unset-read", KNL, "float *p = malloc(64);\nz = _mm512_loadu_ps(p); // here"),
        (
            "data-race",
            KNL,
            "#pragma omp parallel for\nfor (int i = 0; i < 64; i++)\n"
            "z = _mm512_add_ps(z, _mm512_set1_ps(i)); // here",
        ),
    ],
)
def test_a_fault(c, id, machine, statements):
    assert faults_by_line(c(HEAD + statements, machine=machine)) == [
        (id, marked_line(HEAD + statements))
    ]


def test_lanes_that_are_masked_off_touch_nothing(c):
    result = c(
        f"""{HEAD}
        float *p = malloc(3 * 1001 * sizeof *p), total = 0;
        #pragma omp parallel for
        for (int i = 0; i < 1001; i++) _mm512_mask_storeu_ps(p + 3 * i, 7, _mm512_set1_ps(i));
        n = _mm512_mask_set1_epi32(_mm512_set1_epi32(1 << 28), 2, 3002);
        z = _mm512_mask_i32gather_ps(z, 2, n, p, 4) + _mm512_maskz_loadu_ps(0, NULL);
        printf("%g %g", _mm512_reduce_add_ps(z), p[3]);""",
        machine=KNL,
    )
    assert (result.stdout, faults_by_line(result)) == ("1000 1", [])


def test_an_unaligned_load_may_start_from_an_unset_vector(c):
    result = c(f"""{HEAD}__m512 v;
        a[18] = 5, v = _mm512_loadunpackhi_ps(_mm512_loadunpacklo_ps(v, a + 3), a + 19);
        printf("%g", v[15]);""")
    assert (result.stdout, faults_by_line(result)) == ("5", [])


def test_what_is_priced_at_nothing_says_so(c):
    result = c(f"{HEAD}_mm_clevict(a, _MM_HINT_T0);", machine=KNC)
    assert [d.id for d in result.diagnostics] == ["intrinsic-unpriced"]

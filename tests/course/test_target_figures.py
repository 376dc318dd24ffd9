"""The figures on which an exercise can set a target."""

import pytest

from simphi.course.figures import FIGURES


def test_a_loop_inside_a_vector_loop_counts_once(c):
    text = """
        #include <immintrin.h>
        ---
        static float x[4096], y[4096];
        for (int i = 0; i < 4096; i += 16) {
            __m512 v = _mm512_set1_ps(i);
            for (int step = 0; step < 20; step++) v = _mm512_sqrt_ps(v);
            _mm512_storeu_ps(x + i, _mm512_add_ps(v, v));
        }
        for (int i = 1; i < 4096; i++) y[i] = y[i - 1] * 0.5f + x[i];
        printf("%g", y[4095]);
    """
    result = c(text, machine="knl-7250")
    outer, inner, scalar = result.loops
    assert [x.vector_length for x in (outer, inner, scalar)] == [16, 16, 1]
    share = outer.time_s / (outer.time_s + scalar.time_s)
    assert FIGURES["vector_share"].of(result) == pytest.approx(share)

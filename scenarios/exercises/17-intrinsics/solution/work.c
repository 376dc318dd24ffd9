#include <immintrin.h>

// Sets sums[i] to x[0] + ... + x[i]. Both arrays start at a multiple of 64 bytes.
void running_sum(float *sums, const float *x, int n) {
    __m512 totals = _mm512_setzero_ps();  // in every lane, the sum of the vectors before
    int whole = n - n % 16;
    for (int i = 0; i < whole; i += 16) {
        __m512 v = _mm512_load_ps(x + i);
        v = _mm512_add_ps(v, _mm512_maskz_expand_ps(0xFFFE, v));
        v = _mm512_add_ps(v, _mm512_maskz_expand_ps(0xFFFC, v));
        v = _mm512_add_ps(v, _mm512_maskz_expand_ps(0xFFF0, v));
        v = _mm512_add_ps(v, _mm512_maskz_expand_ps(0xFF00, v));
        v = _mm512_add_ps(v, totals);
        _mm512_store_ps(sums + i, v);
        totals = _mm512_permutexvar_ps(_mm512_set1_epi32(15), v);
    }
    for (int i = whole; i < n; i++) sums[i] = x[i] + (i ? sums[i - 1] : 0);
}

// The same masked update as plain C and in intrinsics, which both kinds of Xeon Phi can run.
#include <immintrin.h>
#include <stdio.h>

#define N 100003

void plain(const float *restrict x, float *restrict y, int n) {
    for (int i = 0; i < n; i++)
        if (x[i] > 0) y[i] += x[i] * x[i];
}

void with_intrinsics(const float *x, float *y, int n) {
    for (int i = 0; i < n; i += 16) {
        __mmask16 inside = n - i < 16 ? (1 << (n - i)) - 1 : 0xFFFF;
        __m512 zero = _mm512_setzero_ps();
        __m512 own = _mm512_mask_load_ps(zero, inside, x + i);
        __mmask16 positive = _mm512_cmplt_ps_mask(zero, own);
        __m512 sum = _mm512_mask_load_ps(zero, positive, y + i);
        _mm512_mask_store_ps(y + i, positive, _mm512_mask3_fmadd_ps(own, own, sum, positive));
    }
}

int main(void) {
    float *x = _mm_malloc(N * sizeof *x, 64), *y = _mm_malloc(N * sizeof *y, 64);
    float *z = _mm_malloc(N * sizeof *z, 64);
    for (int i = 0; i < N; i++) x[i] = i % 4 - 1, y[i] = z[i] = 1;
    plain(x, y, N);
    with_intrinsics(x, z, N);
    int differ = 0;
    for (int i = 0; i < N; i++) differ += y[i] != z[i];
    printf("%d elements differ\n", differ);
    _mm_free(x), _mm_free(y), _mm_free(z);
    return 0;
}

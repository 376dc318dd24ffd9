// N-body in float64 on Knights Corner, written from its author's description: lanes over i, with j
// broadcast, a reciprocal root in software, and for each 16 interactions 119 instructions, 78 of
// them floating point. Those that the method does not need are taken to be copies of registers.
#include <immintrin.h>
#include <omp.h>
#include <stdio.h>

#define N 131072
#define COPY(v) _mm512_mask_mov_pd(v, 0xFF, v)

static double x[N], y[N], z[N], m[N], ax[N], ay[N], az[N];

static inline __m512d newton(__m512d root, __m512d half) {
    __m512d excess = COPY(COPY(half) * root) * root;
    return COPY(root) * (1.5 - excess);
}

static inline __m512d reciprocal_root(__m512d square) {
    __m512i guess = _mm512_sub_epi32(_mm512_set1_epi64(0x5FE6EB5000000000), _mm512_srli_epi32((__m512i)square, 1));
    __m512d half = 0.5 * square;
    return newton(newton(newton(newton(newton((__m512d)guess, half), half), half), half), half);
}

typedef struct { __m512d x, y, z; } Eight;

static inline void attract(Eight *sum, const Eight *body, int j) {
    __m512d dx = x[j] - body->x, dy = y[j] - body->y, dz = z[j] - body->z;
    __m512d root = reciprocal_root(dx * dx + dy * dy + dz * dz + 1e-6);
    __m512d pull = m[j] * root * root * root;
    sum->x += pull * dx, sum->y += pull * dy, sum->z += pull * dz;
}

#define AT(array, i) (*(__m512d *)&array[i])

int main(void) {
#pragma omp parallel for
    for (int i = 0; i < N; i++) x[i] = i % 64, y[i] = i / 64 % 64, z[i] = i / 4096, m[i] = 1.0 / N;
    double start = omp_get_wtime();
#pragma omp parallel for
    for (int i = 0; i < N; i += 16) {
        Eight low = {AT(x, i), AT(y, i), AT(z, i)}, high = {AT(x, i + 8), AT(y, i + 8), AT(z, i + 8)};
        Eight on_low = {0}, on_high = {0};
        for (int j = 0; j < N; j++) {
            attract(&on_low, &low, j);
            attract(&on_high, &high, j);
        }
        AT(ax, i) = on_low.x, AT(ay, i) = on_low.y, AT(az, i) = on_low.z;
        AT(ax, i + 8) = on_high.x, AT(ay, i + 8) = on_high.y, AT(az, i + 8) = on_high.z;
    }
    printf("%g\n", omp_get_wtime() - start);
    return 0;
}

// Threads' chunks that start anywhere need a peel and a remainder. Rounded ones need neither.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#define N 20000
#define LANES 8

int main(void) {
    double *x = _mm_malloc(N * sizeof *x, 64);
    x[0:N] = 1;

#pragma omp parallel for
    for (int i = 0; i < N; i++) x[i] *= 2;

    int step = LANES * omp_get_max_threads(), whole = N / step * step;
#pragma omp parallel for
#pragma vector aligned
    for (int i = 0; i < whole; i++) x[i] *= 2;
    for (int i = whole; i < N; i++) x[i] *= 2;

    printf("x = %g\n", __sec_reduce_add(x[0:N]) / N);
    _mm_free(x);
    return 0;
}

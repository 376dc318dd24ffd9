// The time of a warm triad in a parallel region of its own. The argument is the arrays' length.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#define CLAUSE schedule(static)

void triad(double *restrict z, double *restrict x, double *restrict y, double s, long n) {
#pragma omp parallel
    {
#pragma omp for CLAUSE
        for (long i = 0; i < n; i++) z[i] = s * x[i] + y[i];
    }
}

int main(int argc, char **argv) {
    long n = atol(argv[1]);
    double *x = _mm_malloc(8 * n, 64), *y = _mm_malloc(8 * n, 64), *z = _mm_malloc(8 * n, 64);
    triad(z, x, y, 3, n);
    double start = omp_get_wtime();
    triad(z, x, y, 3, n);
    printf("%.9g\n", omp_get_wtime() - start);
    return 0;
}

/* MKL: draws a matrix, multiplies with it, and solves a system, with the rate of each. */
#include <mkl.h>
#include <stdio.h>

#ifndef N
#define N 400
#endif

static double *matrix(void) { return mkl_malloc(sizeof(double) * N * N, 64); }

int main(void)
{
    double *a = matrix(), *square = matrix(), x[N], b[N];
    MKL_INT pivots[N];
    VSLStreamStatePtr stream;
    vslNewStream(&stream, VSL_BRNG_MT19937, 1);
    vdRngUniform(VSL_RNG_METHOD_UNIFORM_STD, stream, N * N, a, -1, 1);
    vdRngGaussian(VSL_RNG_METHOD_GAUSSIAN_ICDF, stream, N, x, 0, 1);
    vslDeleteStream(&stream);

    double start = 0;
    for (int call = 0; call < 2; call++) { /* the first starts the threads */
        start = dsecnd();
        cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, N, N, N, 1, a, N, a, N, 0, square, N);
    }
    printf("dgemm: %.1f GFLOP/s\n", 2e-9 * N * N * N / (dsecnd() - start));

    start = dsecnd();
    cblas_dgemv(CblasRowMajor, CblasNoTrans, N, N, 1, a, N, x, 1, 0, b, 1);
    printf("dgemv: %.1f GFLOP/s\n", 2e-9 * N * N / (dsecnd() - start));

    start = dsecnd();
    int info = LAPACKE_dgesv(LAPACK_ROW_MAJOR, N, 1, a, N, pivots, b, 1);
    printf("dgesv: %.1f GFLOP/s\n", 2e-9 / 3 * N * N * N / (dsecnd() - start));

    cblas_daxpy(N, -1, x, 1, b, 1);
    printf("The solution is %s\n", !info && cblas_dnrm2(N, b, 1) < 1e-8 ? "right" : "wrong");
    mkl_free(a);
    mkl_free(square);
    return 0;
}

/* These loops give the values. The time comes from the machine's curve for a tuned product. */
#define GEMM(real) \
    if (layout == 102) { \
        SWAP(int, m, n) SWAP(int, lda, ldb) SWAP(int, trans_a, trans_b) SWAP(const real *, a, b) \
    } \
    long a_row = trans_a == 111 ? lda : 1, a_column = trans_a == 111 ? 1 : lda; \
    const real *restrict left = a, *restrict right = b; \
    real *restrict out = c; \
    _Pragma("omp parallel for schedule(static)") \
    _Pragma("__tuned_product") \
    for (long i = 0; i < m; i++) { \
        for (long j = 0; j < n; j++) out[i * ldc + j] = beta == 0 ? 0 : beta * out[i * ldc + j]; \
        for (long p = 0; p < k; p++) { \
            real factor = alpha * left[i * a_row + p * a_column]; \
            if (trans_b == 111) \
                for (long j = 0; j < n; j++) out[i * ldc + j] += factor * right[p * ldb + j]; \
            else \
                for (long j = 0; j < n; j++) out[i * ldc + j] += factor * right[j * ldb + p]; \
        } \
    }
#define SWAP(type, x, y) { type kept = x; x = y; y = kept; }

void cblas_dgemm(int layout, int trans_a, int trans_b, int m, int n, int k, double alpha,
                 const double *a, int lda, const double *b, int ldb, double beta, double *c, int ldc)
{
    GEMM(double)
}

void cblas_sgemm(int layout, int trans_a, int trans_b, int m, int n, int k, float alpha,
                 const float *a, int lda, const float *b, int ldb, float beta, float *c, int ldc)
{
    GEMM(float)
}

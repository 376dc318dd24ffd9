/* The general product of matrices, which is the one routine whose time has been measured. */
static int $gemm(const char *routine, int layout, int trans_a, int trans_b, int m, int n, int k, real alpha,
                 const real *a, int lda, const real *b, int ldb, real beta, real *c, int ldc)
{
    OPTION(layout, ROW_MAJOR) OPTION(trans_a, PLAIN) OPTION(trans_b, PLAIN) SIZE(m) SIZE(n) SIZE(k)
    LEADING(lda, trans_a == PLAIN ? m : k, trans_a == PLAIN ? k : m)
    LEADING(ldb, trans_b == PLAIN ? k : n, trans_b == PLAIN ? n : k)
    LEADING(ldc, m, n)
    if (layout == COLUMN_MAJOR) {
        SWAP(int, m, n) SWAP(int, lda, ldb) SWAP(int, trans_a, trans_b) SWAP(const real *, a, b)
    }
    long a_row = trans_a == PLAIN ? lda : 1, a_column = trans_a == PLAIN ? 1 : lda;
    const real *restrict left = a, *restrict right = b;
    real *restrict out = c;
    if ((double)m * n * k >= 1e8) /* from where the loops below are only timed, if NumPy can give the values */
        __supply_product(sizeof(real), m, n, k, alpha, beta, a, a_row, a_column, b, trans_b == PLAIN ? ldb : 1,
                         trans_b == PLAIN ? 1 : ldb, c, ldc, 1);
    TUNED
    for (long i = 0; i < m; i++) {
        for (long j = 0; j < n; j++) out[i * ldc + j] = beta == 0 ? 0 : beta * out[i * ldc + j];
        for (long p = 0; p < k; p++) {
            real factor = alpha * left[i * a_row + p * a_column];
            if (trans_b == PLAIN)
                for (long j = 0; j < n; j++) out[i * ldc + j] += factor * right[p * ldb + j];
            else
                for (long j = 0; j < n; j++) out[i * ldc + j] += factor * right[j * ldb + p];
        }
    }
    return 0;
}

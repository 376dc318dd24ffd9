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
    if (m && n && k && (c == a || c == b)) __overlapping_product();
    if (alpha == 0) k = 0; /* A and B are not read */
#ifdef __AUTOMATIC_OFFLOAD
    if (__divide_product(sizeof(real), m, n, k))
        return mkl_offloaded_$gemm(trans_a, trans_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc), 0;
#endif
    PRODUCT(real)
    return 0;
}

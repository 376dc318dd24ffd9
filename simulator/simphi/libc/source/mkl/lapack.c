/* LU and Cholesky factors, and solving with them. A factorization is one tuned nest, so it is timed
   as a product of as many flops. If a `__supply` service returns an `info`, and not -1, it has dealt with
   the values, and the next nest is only timed. */
#define AS_ONE TUNED for (int once = 0; once < 1; once++)

static int $getrf(const char *routine, int layout, int m, int n, real *a, int lda, int *ipiv)
{
    OPTION(layout, ROW_MAJOR) SIZE(m) SIZE(n) LEADING(lda, m, n)
    STEPS(a, 1)
    long size = MIN(m, n), lines = layout == ROW_MAJOR ? m : n, length = layout == ROW_MAJOR ? n : m;
    if (!size) return 0;
#define ELIMINATE \
    real pivot = AT(a, k, k) ? AT(a, k, k) : 1; \
    for (long i = k + 1; i < m; i++) AT(a, i, k) /= pivot; \
    for (long i = k + 1; i < lines; i++) { /* the same in either layout */ \
        real factor = a[i * lda + k]; \
        PRAGMA(ivdep) for (long j = k + 1; j < length; j++) a[i * lda + j] -= factor * a[k * lda + j]; \
    }
    int info = __supply_lu(sizeof(real), m, n, ipiv, a, a_down, a_right);
    if (info >= 0) {
        AS_ONE for (long k = 0; k < size; k++) { ELIMINATE }
        return info;
    }
    AS_ONE for (long k = 0; k < size; k++) {
        long best = k;
        for (long i = k + 1; i < m; i++) if (fabs@(AT(a, i, k)) > fabs@(AT(a, best, k))) best = i;
        ipiv[k] = best + 1;
        for (long j = 0; j < n; j++) SWAP(real, AT(a, k, j), AT(a, best, j))
        ELIMINATE
    }
    for (long k = 0; k < size; k++) if (!AT(a, k, k)) return k + 1;
    return 0;
}

static int $potrf(const char *routine, int layout, int uplo, int n, real *a, int lda)
{
    OPTION(layout, ROW_MAJOR) OPTION(uplo, UPPER) SIZE(n) LEADING(lda, n, n)
    STEPS(a, uplo != UPPER)
    if (!n) return 0;
    int info = __supply_cholesky(sizeof(real), n, a, a_down, a_right);
    AS_ONE for (long i = 0; i < n; i++)
        for (long j = 0; j <= i; j++) {
            real rest = AT(a, i, j);
            for (long p = 0; p < j; p++) rest -= AT(a, i, p) * AT(a, j, p);
            AT(a, i, j) = j < i ? rest / AT(a, j, j) : rest > 0 ? sqrt@(rest) : rest;
        }
    if (info >= 0) return info;
    for (long k = 0; k < n; k++) if (!(AT(a, k, k) > 0)) return k + 1;
    return 0;
}

#define SYSTEM SIZE(n) SIZE(nrhs) LEADING(lda, n, n) LEADING(ldb, n, nrhs)
#define SOLVE(uplo, trans, diag) \
    cblas_$trsm(layout, LEFT, uplo, trans, diag, n, nrhs, 1, a, lda, b, ldb);

static int $getrs(const char *routine, int layout, int trans, int n, int nrhs, const real *a, int lda,
                  const int *ipiv, real *b, int ldb)
{
    OPTION(layout, ROW_MAJOR) OPTION(trans, PLAIN) SYSTEM
    STEPS(b, 1)
    if (trans != PLAIN) { SOLVE(UPPER, trans, NOT_UNIT) SOLVE(UPPER + 1, trans, UNIT) }
    long swaps = n && __are_known(ipiv, n) ? n : 0; /* with unknown factors, the solution is unknown in any order */
    int strays = 0;
    for (long i = 0; i < swaps; i++) strays += ipiv[i] < 1 || ipiv[i] > n;
    if (strays) __fail("bad-argument A pivot is outside 1 to n. Pass those that getrf has made, which count from 1.");
    for (long step = 0; step < swaps; step++) {
        long i = trans == PLAIN ? step : n - 1 - step, other = ipiv[i] - 1;
        for (long j = 0; j < nrhs; j++) SWAP(real, AT(b, i, j), AT(b, other, j))
    }
    if (trans == PLAIN) { SOLVE(UPPER + 1, trans, UNIT) SOLVE(UPPER, trans, NOT_UNIT) }
    return 0;
}

static int $potrs(const char *routine, int layout, int uplo, int n, int nrhs, const real *a, int lda, real *b, int ldb)
{
    OPTION(layout, ROW_MAJOR) OPTION(uplo, UPPER) SYSTEM
    SOLVE(uplo, PLAIN + (uplo == UPPER), NOT_UNIT) SOLVE(uplo, PLAIN + (uplo != UPPER), NOT_UNIT)
    return 0;
}

static int $gesv(const char *routine, int layout, int n, int nrhs, real *a, int lda, int *ipiv, real *b, int ldb)
{
    OPTION(layout, ROW_MAJOR) SYSTEM
    int info = $getrf(routine, layout, n, n, a, lda, ipiv);
    return info ? info : $getrs(routine, layout, PLAIN, n, nrhs, a, lda, ipiv, b, ldb);
}

static int $posv(const char *routine, int layout, int uplo, int n, int nrhs, real *a, int lda, real *b, int ldb)
{
    OPTION(layout, ROW_MAJOR) OPTION(uplo, UPPER) SYSTEM
    int info = $potrf(routine, layout, uplo, n, a, lda);
    return info ? info : $potrs(routine, layout, uplo, n, nrhs, a, lda, b, ldb);
}

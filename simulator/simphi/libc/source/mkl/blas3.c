/* BLAS on symmetric and triangular matrices. Transposing the whole equation brings each case to
   one: the special matrix on the left, or the lower triangle of the result. */
#define SET_C(sum) AT(c, i, j) = beta == 0 ? alpha * sum : alpha * sum + beta * AT(c, i, j);

static int $symm(const char *routine, int layout, int side, int uplo, int m, int n, real alpha, const real *a,
                 int lda, const real *b, int ldb, real beta, real *c, int ldc)
{
    OPTION(layout, ROW_MAJOR) OPTION(side, LEFT) OPTION(uplo, UPPER) SIZE(m) SIZE(n)
    REQUIRE(lda, lda >= MAX(1, side == LEFT ? m : n)) LEADING(ldb, m, n) LEADING(ldc, m, n)
    STEPS(a, uplo != UPPER) STEPS(b, side == LEFT) STEPS(c, side == LEFT)
    if (side != LEFT) SWAP(int, m, n)
    TUNED
    for (long i = 0; i < m; i++)
        for (long j = 0; j < n; j++) {
            real sum = 0;
            for (long p = 0; p < i; p++) sum += AT(a, i, p) * AT(b, p, j);
            for (long p = i; p < m; p++) sum += AT(a, p, i) * AT(b, p, j);
            SET_C(sum)
        }
    return 0;
}

#define RANK_CHECKS OPTION(layout, ROW_MAJOR) OPTION(uplo, UPPER) OPTION(trans, PLAIN) SIZE(n) SIZE(k) FACTOR(lda)
#define FACTOR(name) LEADING(name, trans == PLAIN ? n : k, trans == PLAIN ? k : n)
#define RANK_UPDATE(term) \
    LEADING(ldc, n, n) STEPS(a, trans == PLAIN) STEPS(c, uplo != UPPER) \
    TUNED \
    for (long i = 0; i < n; i++) \
        for (long j = 0; j <= i; j++) { \
            real sum = 0; \
            for (long p = 0; p < k; p++) sum += term; \
            SET_C(sum) \
        } \
    return 0;

static int $syrk(const char *routine, int layout, int uplo, int trans, int n, int k, real alpha, const real *a,
                 int lda, real beta, real *c, int ldc)
{
    RANK_CHECKS RANK_UPDATE(AT(a, i, p) * AT(a, j, p))
}

static int $syr2k(const char *routine, int layout, int uplo, int trans, int n, int k, real alpha, const real *a,
                  int lda, const real *b, int ldb, real beta, real *c, int ldc)
{
    RANK_CHECKS FACTOR(ldb) STEPS(b, trans == PLAIN)
    RANK_UPDATE(AT(a, i, p) * AT(b, j, p) + AT(b, i, p) * AT(a, j, p))
}

/* Leaves a lower triangle on the left, or an upper one: the other kind is walked from its far corner. */
#define TRIANGULAR(wants_upper) \
    OPTION(layout, ROW_MAJOR) OPTION(side, LEFT) OPTION(uplo, UPPER) OPTION(trans, PLAIN) OPTION(diag, NOT_UNIT) \
    SIZE(m) SIZE(n) REQUIRE(lda, lda >= MAX(1, side == LEFT ? m : n)) LEADING(ldb, m, n) \
    if (!m || !n) return 0; \
    int is_plain = (trans == PLAIN) == (side == LEFT); \
    STEPS(a, is_plain) STEPS(b, side == LEFT) \
    if (side != LEFT) SWAP(int, m, n) \
    if (((uplo == UPPER) == is_plain) != wants_upper) { \
        a += (m - 1) * (a_down + a_right), b += (m - 1) * b_down; \
        a_down = -a_down, a_right = -a_right, b_down = -b_down; \
    }

static int $trmm(const char *routine, int layout, int side, int uplo, int trans, int diag, int m, int n, real alpha,
                 const real *a, int lda, real *b, int ldb)
{
    TRIANGULAR(1)
    TUNED
    for (long j = 0; j < n; j++)
        for (long i = 0; i < m; i++) {
            real sum = diag == UNIT ? AT(b, i, j) : AT(a, i, i) * AT(b, i, j);
            for (long p = i + 1; p < m; p++) sum += AT(a, i, p) * AT(b, p, j);
            AT(b, i, j) = alpha * sum;
        }
    return 0;
}

static int $trsm(const char *routine, int layout, int side, int uplo, int trans, int diag, int m, int n, real alpha,
                 const real *a, int lda, real *b, int ldb)
{
    TRIANGULAR(0)
    TUNED
    for (long j = 0; j < n; j++)
        for (long i = 0; i < m; i++) {
            real rest = alpha * AT(b, i, j);
            for (long p = 0; p < i; p++) rest -= AT(a, i, p) * AT(b, p, j);
            AT(b, i, j) = diag == UNIT ? rest : rest / AT(a, i, i);
        }
    return 0;
}

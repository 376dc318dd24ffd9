/* BLAS on a matrix and vectors. A matrix that is stored by columns is taken as its transpose, stored
   by rows, so that each inner loop runs along memory. */
#define INCREMENT(name) REQUIRE(name, name != 0)
#define SCALE_Y(n) for (long i = 0; i < n; i++) Y(i) = beta == 0 ? 0 : beta * Y(i);
enum { COLUMNS = 128, ROWS = 8 }; /* the fewest that a thread takes, of a transposed product */

static void $add_rows(long m, long n, real alpha, const real *a, long lda, const real *x, int incx, real beta, real *y, int incy)
{
#define ADD SCALE_Y(n) SHARED(m * n, , for (long first = 0; first < n; first += COLUMNS) \
        for (long i = 0; i < m; i++) { \
            real factor = alpha * X(i); \
            for (long j = first; j < MIN(first + COLUMNS, n); j++) Y(j) += factor * a[i * lda + j]; \
        })
    if (incy == 1) { enum { incy = 1 }; ADD } else { ADD }
}

static int $gemv(const char *routine, int layout, int trans, int m, int n, real alpha, const real *a, int lda,
                 const real *x, int incx, real beta, real *y, int incy)
{
    OPTION(layout, ROW_MAJOR) OPTION(trans, PLAIN) SIZE(m) SIZE(n) LEADING(lda, m, n) INCREMENT(incx) INCREMENT(incy)
    if (!m || !n) return 0;
    if (layout == COLUMN_MAJOR) SWAP(int, m, n)
    if ((layout == ROW_MAJOR) == (trans == PLAIN)) {
        START(x, n) START(y, m)
        EITHER(SHARED((long)m * n, , for (long i = 0; i < m; i++) {
            real sum = 0;
            for (long j = 0; j < n; j++) sum += a[i * lda + j] * X(j);
            Y(i) = beta == 0 ? alpha * sum : alpha * sum + beta * Y(i);
        }))
        return 0;
    }
    START(x, m) START(y, n)
    long team = __mkl_threads((long)m * n), pitch = (n + 31L) / 32 * 32;
    if (team > 1 && m >= ROWS * team) { /* each thread sums whole rows of its own */
        real *sums = _mm_malloc(team * pitch * sizeof(real), 64);
        SHARED((long)m * n, , for (long t = 0; t < team; t++) {
            for (long j = 0; j < n; j++) sums[t * pitch + j] = 0;
            for (long i = t * m / team; i < (t + 1) * m / team; i++) {
                real factor = alpha * X(i);
                for (long j = 0; j < n; j++) sums[t * pitch + j] += factor * a[i * lda + j];
            }
        })
        $add_rows(team, n, 1, sums, pitch, &(real){1}, 0, beta, y, incy);
        _mm_free(sums);
    } else
        $add_rows(m, n, alpha, a, lda, x, incx, beta, y, incy);
    return 0;
}

static int $gbmv(const char *routine, int layout, int trans, int m, int n, int kl, int ku, real alpha,
                 const real *a, int lda, const real *x, int incx, real beta, real *y, int incy)
{
    OPTION(layout, ROW_MAJOR) OPTION(trans, PLAIN) SIZE(m) SIZE(n) SIZE(kl) SIZE(ku) REQUIRE(lda, lda > kl + ku)
    INCREMENT(incx) INCREMENT(incy)
    if (!m || !n) return 0;
    if (layout == COLUMN_MAJOR) { SWAP(int, m, n) SWAP(int, kl, ku) }
    int is_plain = (layout == ROW_MAJOR) == (trans == PLAIN), length = is_plain ? m : n;
    START(x, is_plain ? n : m) START(y, length)
    EITHER(SCALE_Y(length) for (long i = 0; i < m; i++) {
        long row = i * (lda - 1) + kl, from = MAX(i - kl, 0), to = MIN(i + ku + 1, n);
        if (is_plain) for (long j = from; j < to; j++) Y(i) += alpha * a[row + j] * X(j);
        else for (long j = from; j < to; j++) Y(j) += alpha * a[row + j] * X(i);
    })
    return 0;
}

static int $ger(const char *routine, int layout, int m, int n, real alpha, const real *x, int incx,
                const real *y, int incy, real *a, int lda)
{
    OPTION(layout, ROW_MAJOR) SIZE(m) SIZE(n) INCREMENT(incx) INCREMENT(incy) LEADING(lda, m, n)
    if (layout == COLUMN_MAJOR) { SWAP(int, m, n) SWAP(int, incx, incy) SWAP(const real *, x, y) }
    START(x, m) START(y, n)
    EITHER(SHARED((long)m * n, , for (long i = 0; i < m; i++) {
        real factor = alpha * X(i);
        for (long j = 0; j < n; j++) a[i * lda + j] += factor * Y(j);
    }))
    return 0;
}

/* A triangle of `k` diagonals beside the main one. Each storage says where row i would have its column 0. */
#define TRIANGLE OPTION(layout, ROW_MAJOR) OPTION(uplo, UPPER) int is_upper = (layout == ROW_MAJOR) == (uplo == UPPER);
#define FULL (i * lda)
#define BANDED (i * (lda - 1) + (is_upper ? 0 : k))
#define PACKED (is_upper ? i * n - i * (i + 1) / 2 : i * (i + 1) / 2)
#define ROW(storage, k) \
    long row = storage, from = is_upper ? i + 1 : MAX(i - k, 0), to = is_upper ? MIN(i + k + 1, n) : i;
#define BESIDE_DIAGONAL for (long j = from; j < to; j++)

#define SYMMETRIC_PRODUCT(storage, k) \
    INCREMENT(incx) INCREMENT(incy) START(x, n) START(y, n) \
    EITHER(SCALE_Y(n) for (long i = 0; i < n; i++) { \
        ROW(storage, k) \
        real factor = alpha * X(i), sum = a[row + i] * X(i); \
        BESIDE_DIAGONAL { Y(j) += factor * a[row + j]; sum += a[row + j] * X(j); } \
        Y(i) += alpha * sum; \
    }) \
    return 0;

static int $symv(const char *routine, int layout, int uplo, int n, real alpha, const real *a, int lda,
                 const real *x, int incx, real beta, real *y, int incy)
{
    TRIANGLE SIZE(n) LEADING(lda, n, n) SYMMETRIC_PRODUCT(FULL, n)
}

static int $sbmv(const char *routine, int layout, int uplo, int n, int k, real alpha, const real *a, int lda,
                 const real *x, int incx, real beta, real *y, int incy)
{
    TRIANGLE SIZE(n) SIZE(k) REQUIRE(lda, lda > k) SYMMETRIC_PRODUCT(BANDED, k)
}

static int $spmv(const char *routine, int layout, int uplo, int n, real alpha, const real *a, const real *x,
                 int incx, real beta, real *y, int incy)
{
    TRIANGLE SIZE(n) SYMMETRIC_PRODUCT(PACKED, n)
}

#define SYMMETRIC_UPDATE(storage, term) \
    START(x, n) \
    EITHER(SHARED((long)n * n / 2, , for (long i = 0; i < n; i++) \
        for (long j = is_upper ? i : 0; j < (is_upper ? n : i + 1); j++) a[storage + j] += alpha * (term);)) \
    return 0;

static int $syr(const char *routine, int layout, int uplo, int n, real alpha, const real *x, int incx, real *a, int lda)
{
    enum { incy = 1 };
    TRIANGLE SIZE(n) INCREMENT(incx) LEADING(lda, n, n) SYMMETRIC_UPDATE(FULL, X(i) * X(j))
}

static int $spr(const char *routine, int layout, int uplo, int n, real alpha, const real *x, int incx, real *a)
{
    enum { incy = 1 };
    TRIANGLE SIZE(n) INCREMENT(incx) SYMMETRIC_UPDATE(PACKED, X(i) * X(j))
}

static int $syr2(const char *routine, int layout, int uplo, int n, real alpha, const real *x, int incx,
                 const real *y, int incy, real *a, int lda)
{
    TRIANGLE SIZE(n) INCREMENT(incx) INCREMENT(incy) LEADING(lda, n, n)
    START(y, n) SYMMETRIC_UPDATE(FULL, X(i) * Y(j) + Y(i) * X(j))
}

static int $spr2(const char *routine, int layout, int uplo, int n, real alpha, const real *x, int incx,
                 const real *y, int incy, real *a)
{
    TRIANGLE SIZE(n) INCREMENT(incx) INCREMENT(incy) START(y, n) SYMMETRIC_UPDATE(PACKED, X(i) * Y(j) + Y(i) * X(j))
}

/* x becomes its product with the triangle, or else the solution. The two take the rows in opposite orders. */
#define TRIANGULAR TRIANGLE OPTION(trans, PLAIN) OPTION(diag, NOT_UNIT) SIZE(n)
#define IN_PLACE(solves, storage, k) \
    enum { incy = 1 }; \
    INCREMENT(incx) START(x, n) \
    int is_plain = (layout == ROW_MAJOR) == (trans == PLAIN), goes_down = (is_upper == is_plain) != solves; \
    EITHER(for (long step = 0; step < n; step++) { \
        long i = goes_down ? step : n - 1 - step; \
        ROW(storage, k) \
        real diagonal = diag == UNIT ? 1 : a[row + i], own = X(i), sum = 0; \
        if (is_plain) BESIDE_DIAGONAL sum += a[row + j] * X(j); \
        X(i) = solves ? (own - sum) / diagonal : own * diagonal + sum; \
        real factor = solves ? -X(i) : own; \
        if (!is_plain) BESIDE_DIAGONAL X(j) += factor * a[row + j]; \
    }) \
    return 0;

static int $trmv(const char *routine, int layout, int uplo, int trans, int diag, int n, const real *a, int lda,
                 real *x, int incx)
{
    TRIANGULAR LEADING(lda, n, n) IN_PLACE(0, FULL, n)
}

static int $trsv(const char *routine, int layout, int uplo, int trans, int diag, int n, const real *a, int lda,
                 real *x, int incx)
{
    TRIANGULAR LEADING(lda, n, n) IN_PLACE(1, FULL, n)
}

static int $tbmv(const char *routine, int layout, int uplo, int trans, int diag, int n, int k, const real *a,
                 int lda, real *x, int incx)
{
    TRIANGULAR SIZE(k) REQUIRE(lda, lda > k) IN_PLACE(0, BANDED, k)
}

static int $tbsv(const char *routine, int layout, int uplo, int trans, int diag, int n, int k, const real *a,
                 int lda, real *x, int incx)
{
    TRIANGULAR SIZE(k) REQUIRE(lda, lda > k) IN_PLACE(1, BANDED, k)
}

static int $tpmv(const char *routine, int layout, int uplo, int trans, int diag, int n, const real *a, real *x, int incx)
{
    TRIANGULAR IN_PLACE(0, PACKED, n)
}

static int $tpsv(const char *routine, int layout, int uplo, int trans, int diag, int n, const real *a, real *x, int incx)
{
    TRIANGULAR IN_PLACE(1, PACKED, n)
}

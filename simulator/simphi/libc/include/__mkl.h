/* What the sources of MKL's routines share. */
#include <math.h>

enum { ROW_MAJOR = 101, COLUMN_MAJOR, PLAIN = 111, UPPER = 121, NOT_UNIT = 131, UNIT, LEFT = 141 };
#define PRAGMA(text) _Pragma(#text)
#define SWAP(type, x, y) { type kept = x; x = y; y = kept; }
#define MIN(x, y) ((x) < (y) ? (x) : (y))
#define MAX(x, y) ((x) > (y) ? (x) : (y))

/* Checks of the arguments, which leave the routine as xerbla has it. */
#define REQUIRE(name, condition) if (!(condition)) return __xerbla(routine, #name);
#define OPTION(name, first) REQUIRE(name, name >= first && name <= first + 1 + (first == PLAIN))
#define SIZE(name) REQUIRE(name, name >= 0)
#define LEADING(name, rows, columns) REQUIRE(name, name >= MAX(1, layout == ROW_MAJOR ? (columns) : (rows)))

/* A loop of so many multiplications, on MKL's threads if that pays. */
#define SHARED(work, clauses, ...) { \
    int threads = __mkl_threads(work); \
    if (threads > 1) { PRAGMA(omp parallel for clauses schedule(static) num_threads(threads)) __VA_ARGS__ } \
    else { PRAGMA(ivdep) __VA_ARGS__ } }

/* A nest that only gives the values. Its time comes from the machine's curve for a tuned product. */
#define AS_PRODUCT \
    int threads = mkl_get_max_threads(); \
    _Pragma("omp parallel for schedule(static) num_threads(threads)") _Pragma("__tuned_product")
#ifdef __AUTOMATIC_OFFLOAD
#define TUNED __stays_on_host(n); AS_PRODUCT
#else
#define TUNED AS_PRODUCT
#endif

/* gemm on matrices that are stored by rows. If NumPy supplies a large one's values, its nest is only timed. */
#define PRODUCT(real) \
    long a_row = trans_a == PLAIN ? lda : 1, a_column = trans_a == PLAIN ? 1 : lda; \
    const real *restrict left = a, *restrict right = b; \
    real *restrict out = c; \
    if ((double)m * n * k >= 1e8) \
        __supply_product(sizeof(real), m, n, k, alpha, beta, a, a_row, a_column, b, trans_b == PLAIN ? ldb : 1, \
                         trans_b == PLAIN ? 1 : ldb, c, ldc, 1); \
    AS_PRODUCT \
    for (long i = 0; i < m; i++) { \
        for (long j = 0; j < n; j++) out[i * ldc + j] = beta == 0 ? 0 : beta * out[i * ldc + j]; \
        for (long p = 0; p < k; p++) { \
            real factor = alpha * left[i * a_row + p * a_column]; \
            if (trans_b == PLAIN) \
                for (long j = 0; j < n; j++) out[i * ldc + j] += factor * right[p * ldb + j]; \
            else \
                for (long j = 0; j < n; j++) out[i * ldc + j] += factor * right[j * ldb + p]; \
        } \
    }

/* A vector with a negative increment starts at its far end. */
#define START(x, n) x += inc##x < 0 && (n) > 0 ? (1L - (n)) * inc##x : 0;
#define X(i) x[(long)(i) * incx]
#define Y(i) y[(long)(i) * incy]

/* Code for vectors without gaps, and code for any others. */
#define EITHER(...) if (incx == 1 && incy == 1) { enum { incx = 1, incy = 1 }; __VA_ARGS__ } else { __VA_ARGS__ }

/* The steps of a matrix, or of its transpose, from row to row and from column to column. */
#define STEPS(a, is_plain) \
    long a##_down = (layout == ROW_MAJOR) == (is_plain) ? ld##a : 1; \
    long a##_right = (layout == ROW_MAJOR) == (is_plain) ? 1 : ld##a;
#define AT(a, i, j) a[(i) * a##_down + (j) * a##_right]

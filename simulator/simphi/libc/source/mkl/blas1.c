/* BLAS on vectors. */
#define EACH(clauses, ...) \
    START(x, n) \
    if (incx == 1 && incy == 1) { \
        enum { incx = 1, incy = 1 }; \
        SHARED(n, simd clauses, for (long i = 0; i < n; i++) { __VA_ARGS__; }) \
    } else for (long i = 0; i < n; i++) { __VA_ARGS__; }
#define OF_ONE(nothing) enum { incy = 1 }; if (n <= 0 || incx <= 0) return nothing;

static void $scal(const char *routine, int n, real alpha, real *x, int incx)
{
    OF_ONE() EACH(, X(i) *= alpha)
}

static void $copy(const char *routine, int n, const real *x, int incx, real *y, int incy)
{
    START(y, n) EACH(, Y(i) = X(i))
}

static void $swap(const char *routine, int n, real *x, int incx, real *y, int incy)
{
    START(y, n) EACH(, SWAP(real, X(i), Y(i)))
}

static void $axpy(const char *routine, int n, real alpha, const real *x, int incx, real *y, int incy)
{
    if (alpha == 0) return;
    START(y, n) EACH(, Y(i) += alpha * X(i))
}

static void $axpby(const char *routine, int n, real alpha, const real *x, int incx, real beta, real *y, int incy)
{
    START(y, n) EACH(, Y(i) = alpha * X(i) + beta * Y(i))
}

static void $rot(const char *routine, int n, real *x, int incx, real *y, int incy, real c, real s)
{
    START(y, n) EACH(, real old = X(i); X(i) = c * old + s * Y(i); Y(i) = c * Y(i) - s * old)
}

static void $rotg(const char *routine, real *a, real *b, real *c, real *s)
{
    int is_a_larger = fabs@(*a) > fabs@(*b);
    real r = copysign@(hypot@(*a, *b), is_a_larger ? *a : *b);
    *c = r ? *a / r : 1, *s = r ? *b / r : 0;
    *a = r, *b = is_a_larger || !r ? *s : *c ? 1 / *c : 1;
}

/* The flag in param[0] says which elements of the matrix are given, and which are 1 or -1. */
static void $rotm(const char *routine, int n, real *x, int incx, real *y, int incy, const real *param)
{
    real flag = param[0];
    if (flag == -2) return;
    real h11 = flag ? param[1] : 1, h21 = flag > 0 ? -1 : param[2], h12 = flag > 0 ? 1 : param[3], h22 = flag ? param[4] : 1;
    START(y, n) EACH(, real old = X(i); X(i) = h11 * old + h12 * Y(i); Y(i) = h21 * old + h22 * Y(i))
}

/* The rotation for `rotm` that makes y1 zero. The weights d1 and d2 are kept within 2^-24 and 2^24. */
static void $rotmg(const char *routine, real *d1, real *d2, real *x1, real y1, real *param)
{
    real p1 = *d1 * *x1, p2 = *d2 * y1, flag, h11 = 1, h21 = -1, h12 = 1, h22 = 1;
    int is_x_larger = fabs@(p1 * *x1) > fabs@(p2 * y1);
    if (*d1 >= 0 && !p2) { param[0] = -2; return; }
    if (*d1 < 0 || (!is_x_larger && *d2 < 0)) flag = -1, h11 = h21 = h12 = h22 = *d1 = *d2 = *x1 = 0;
    else if (is_x_larger) {
        flag = 0, h21 = -y1 / *x1, h12 = p2 / p1;
        real growth = 1 - h12 * h21;
        *d1 /= growth, *d2 /= growth, *x1 *= growth;
    } else {
        flag = 1, h11 = p1 / p2, h22 = *x1 / y1;
        real growth = 1 + h11 * h22, old = *d1;
        *d1 = *d2 / growth, *d2 = old / growth, *x1 = y1 * growth;
    }
#define RESCALE(d, ...) \
    while (d && isfinite(d) && (fabs@(d) <= 0x1p-24 || fabs@(d) >= 0x1p24)) { \
        real factor = fabs@(d) < 1 ? 0x1p-12 : 0x1p12; \
        flag = -1, d /= factor * factor, __VA_ARGS__; \
    }
    RESCALE(*d1, *x1 *= factor, h11 *= factor, h12 *= factor)
    RESCALE(*d2, h21 *= factor, h22 *= factor)
    param[0] = flag;
    if (flag) param[1] = h11, param[4] = h22;
    if (flag <= 0) param[2] = h21, param[3] = h12;
}

static real $dot(const char *routine, int n, const real *x, int incx, const real *y, int incy)
{
    real sum = 0;
    START(y, n) EACH(reduction(+ : sum), sum += X(i) * Y(i))
    return sum;
}

static real $asum(const char *routine, int n, const real *x, int incx)
{
    real sum = 0;
    OF_ONE(0) EACH(reduction(+ : sum), sum += fabs@(X(i)))
    return sum;
}

static real $nrm2(const char *routine, int n, const real *x, int incx)
{
    double sum = 0;
    OF_ONE(0) EACH(reduction(+ : sum), sum += (double)X(i) * X(i))
    return sqrt(sum);
}

#define FIRST_EXTREME(beats) \
    OF_ONE(0) \
    long place = 0; \
    real best = fabs@(*x); \
    EITHER(for (long i = 1; i < n; i++) if (fabs@(X(i)) beats best) { best = fabs@(X(i)); place = i; }) \
    return place;

static size_t i$amax(const char *routine, int n, const real *x, int incx) { FIRST_EXTREME(>) }

static size_t i$amin(const char *routine, int n, const real *x, int incx) { FIRST_EXTREME(<) }

/* Products of floats, added up as doubles. */
#define WIDE_DOT(first) \
    double sum = first; \
    START(y, n) EACH(reduction(+ : sum), sum += (double)X(i) * Y(i)) \
    return sum;

static double dsdot(const char *routine, int n, const float *x, int incx, const float *y, int incy) { WIDE_DOT(0) }

static float sdsdot(const char *routine, int n, float sb, const float *x, int incx, const float *y, int incy) { WIDE_DOT(sb) }

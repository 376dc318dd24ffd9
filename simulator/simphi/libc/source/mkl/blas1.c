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

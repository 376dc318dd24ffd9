#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#define ONE(g) printf(#g " %.10g %.5g\n", (double)g(x), (double)g##f(x))
#define TWO(g) printf(#g " %.10g %.5g\n", g(7 * x, -x - 1), g##f(7 * x, -x - 1))
int main(int argc, char **argv) {
    double x = 0.625 * argc, whole; int exponent, quotient;
    ONE(acos), ONE(asinh), ONE(atanh), ONE(cbrt), ONE(cosh), ONE(erf), ONE(erfc), ONE(exp2), ONE(expm1), ONE(ilogb);
    ONE(lgamma), ONE(log1p), ONE(logb), ONE(lround), ONE(llrint), ONE(nearbyint), ONE(tgamma), ONE(trunc), ONE(j0), ONE(y1);
    TWO(atan2), TWO(copysign), TWO(fdim), TWO(fmax), TWO(fmod), TWO(hypot), TWO(nextafter), TWO(remainder), TWO(pow);
    double fraction = frexp(10 * x, &exponent), part = modf(-5 * x, &whole), rest = remquo(10, x * 3, &quotient);
    printf("%g %d %g %g %g %d %g %g\n", fraction, exponent, part, whole, rest, quotient, ldexp(x, 1030), scalbn(x, -3));
    printf("%g %d %d %d %g\n", fma(1 + DBL_EPSILON, 1 - DBL_EPSILON, -argc), fpclassify(DBL_MIN / 2) == FP_SUBNORMAL, !!signbit(-0.0), !!isnan(NAN), HUGE_VAL);
    unsigned short state[3] = {1, 2, 3};
    srand48(7), srandom(3);
    printf("%.9f ", erand48(state)), printf("%ld ", nrand48(state)), printf("%ld ", jrand48(state)), printf("%ld ", mrand48());
    seed48(state);
    struct drand48_data own;
    srand48_r(123456, &own), drand48_r(&own, &whole);
    printf("%.9f %.9f ", whole, lgamma_r(-0.5, &exponent));
    unsigned seed = 5 + exponent;
    printf("%ld ", lrand48()), printf("%ld %d\n", random(), rand_r(&seed));
}

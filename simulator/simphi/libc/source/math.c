/* The functions of math.h that take numbers apart. The front end translates the others itself. */
#include <limits.h>
#include <math.h>

typedef union { double real; long bits; } binary64;
typedef union { float real; int bits; } binary32;

static double power_of_two(long exponent) { return ((binary64){.bits = (exponent + 1023) << 52}).real; }

double ldexp(double x, int exponent)
{
    /* Three factors reach any result, and only the last one can round. */
    int rest = exponent < -3000 ? -3000 : exponent > 3000 ? 3000 : exponent;
    int last = rest < -1022 ? -1022 : rest > 1023 ? 1023 : rest;
    rest -= last;
    return x * power_of_two(rest / 2) * power_of_two(rest - rest / 2) * power_of_two(last);
}

double scalbn(double x, int exponent) { return ldexp(x, exponent); }

double scalbln(double x, long exponent)
{
    return ldexp(x, exponent < -3000 ? -3000 : exponent > 3000 ? 3000 : exponent);
}

int ilogb(double x)
{
    if (x == 0 || !isfinite(x)) return isinf(x) ? INT_MAX : INT_MIN;
    int shift = isnormal(x) ? 0 : 54;
    return (((binary64){x * power_of_two(shift)}).bits >> 52 & 2047) - 1023 - shift;
}

double logb(double x) { return x == 0 ? -INFINITY : isfinite(x) ? ilogb(x) : x * x; }

double frexp(double x, int *exponent)
{
    *exponent = x == 0 || !isfinite(x) ? 0 : ilogb(x) + 1;
    return ldexp(x, -*exponent);
}

double modf(double x, double *whole)
{
    *whole = trunc(x);
    return copysign(isinf(x) ? 0 : x - *whole, x);
}

float modff(float x, float *whole)
{
    *whole = truncf(x);
    return copysignf(isinf(x) ? 0 : x - *whole, x);
}

double remquo(double x, double y, int *quotient)
{
    double step = fabs(y), rest = step < 1e307 ? fmod(fabs(x), 8 * step) : fabs(x);
    int count = 0;
    for (int bit = 4; bit; bit /= 2)
        if (rest >= bit * step) rest -= bit * step, count += bit;
    if (rest > step - rest || (rest == step - rest && count % 2)) rest -= step, count++;
    *quotient = signbit(x) == signbit(y) ? count : -count;
    return signbit(x) ? -rest : rest;
}

double remainder(double x, double y)
{
    int quotient;
    return remquo(x, y, &quotient);
}

double nextafter(double x, double towards)
{
    if (x == towards || isunordered(x, towards)) return x == towards ? towards : x + towards;
    if (x == 0) return copysign(((binary64){.bits = 1}).real, towards);
    return ((binary64){.bits = ((binary64){x}).bits + ((x < towards) == (x > 0) ? 1 : -1)}).real;
}

float nextafterf(float x, float towards)
{
    if (x == towards || isunordered(x, towards)) return x == towards ? towards : x + towards;
    if (x == 0) return copysignf(((binary32){.bits = 1}).real, towards);
    return ((binary32){.bits = ((binary32){x}).bits + ((x < towards) == (x > 0) ? 1 : -1)}).real;
}

double nexttoward(double x, double towards) { return nextafter(x, towards); }

float nexttowardf(float x, double towards)
{
    return x == towards ? x : nextafterf(x, (towards - x) * INFINITY);
}

void sincos(double x, double *sine, double *cosine) { *sine = sin(x), *cosine = cos(x); }

void sincosf(float x, float *sine, float *cosine) { *sine = sinf(x), *cosine = cosf(x); }

double gamma(double x) { return lgamma(x); }

double drem(double x, double y) { return remainder(x, y); }

double lgamma_r(double x, int *sign) { return *sign = x < 0 && fmod(floor(x), 2) ? -1 : 1, lgamma(x); }

/* Intel's own. An estimate of an inverse is refined by Halley's method, on whichever of erf and erfc is smaller. */
static double inverse_erf(double x, double rest)
{
    double logarithm = x < 0.5 ? log1p(-x * x) : log(rest * (2 - rest)), middle = 4.33 + logarithm / 2;
    double y = sqrt(sqrt(middle * middle - logarithm / 0.147) - middle);
    for (int k = 0; k < 3; k++) {
        double step = (x < 0.5 ? erf(y) - x : rest - erfc(y)) / (M_2_SQRTPI * exp(-y * y));
        y -= step / (1 + y * step);
    }
    return rest == 0 ? INFINITY : rest < 0 ? NAN : x < 1e-8 ? x / M_2_SQRTPI : y;
}

double erfinv(double x) { return copysign(inverse_erf(fabs(x), 1 - fabs(x)), x); }

double erfcinv(double x) { return copysign(inverse_erf(fabs(1 - x), x < 1 ? x : 2 - x), 1 - x); }

double cdfnorm(double x) { return erfc(-x * M_SQRT1_2) / 2; }

double cdfnorminv(double x) { return -M_SQRT2 * erfcinv(2 * x); }

double sind(double x) { return sin(fmod(x, 360) * (M_PI / 180)); }

double cosd(double x) { return cos(fmod(x, 360) * (M_PI / 180)); }

double tand(double x) { return tan(fmod(x, 180) * (M_PI / 180)); }

double cot(double x) { return 1 / tan(x); }

/* By the textbook's formulas, so the last bits may differ from the GNU C library's. */
#include <complex.h>
#include <math.h>

double creal(double _Complex z) { return __real z; }
double cimag(double _Complex z) { return __imag z; }
float crealf(float _Complex z) { return __real z; }
float cimagf(float _Complex z) { return __imag z; }
double _Complex conj(double _Complex z) { return ~z; }
float _Complex conjf(float _Complex z) { return ~z; }
double cabs(double _Complex z) { return hypot(__real z, __imag z); }
float cabsf(float _Complex z) { return hypotf(__real z, __imag z); }
double carg(double _Complex z) { return atan2(__imag z, __real z); }
double _Complex cexp(double _Complex z) { return exp(__real z) * CMPLX(cos(__imag z), sin(__imag z)); }
double _Complex clog(double _Complex z) { return CMPLX(log(cabs(z)), carg(z)); }
double _Complex cpow(double _Complex z, double _Complex power) { return z == 0 ? power == 0 : cexp(power * clog(z)); }

double _Complex csqrt(double _Complex z)
{
    double larger = sqrt((cabs(z) + fabs(__real z)) / 2), smaller = larger ? fabs(__imag z) / (2 * larger) : 0;
    return __real z >= 0 ? CMPLX(larger, copysign(smaller, __imag z)) : CMPLX(smaller, copysign(larger, __imag z));
}

double _Complex csinh(double _Complex z) { return CMPLX(sinh(__real z) * cos(__imag z), cosh(__real z) * sin(__imag z)); }
double _Complex ccosh(double _Complex z) { return CMPLX(cosh(__real z) * cos(__imag z), sinh(__real z) * sin(__imag z)); }
double _Complex ctanh(double _Complex z) { return csinh(z) / ccosh(z); }
double _Complex csin(double _Complex z) { return -I * csinh(I * z); }
double _Complex ccos(double _Complex z) { return ccosh(I * z); }
double _Complex ctan(double _Complex z) { return csin(z) / ccos(z); }
double _Complex casinh(double _Complex z) { return clog(z + csqrt(z * z + 1)); }
double _Complex cacosh(double _Complex z) { return clog(z + csqrt(z + 1) * csqrt(z - 1)); }
double _Complex catanh(double _Complex z) { return (clog(1 + z) - clog(1 - z)) / 2; }
double _Complex casin(double _Complex z) { return -I * casinh(I * z); }
double _Complex cacos(double _Complex z) { return M_PI_2 - casin(z); }
double _Complex catan(double _Complex z) { return -I * catanh(I * z); }

#pragma once
#ifdef __cplusplus
#include <complex>
#else
#define complex _Complex
#endif
#define _Complex_I 1.0iF
#define I _Complex_I
#define CMPLX(real, imaginary) __builtin_complex((double)(real), (double)(imaginary))
#define CMPLXF(real, imaginary) __builtin_complex((float)(real), (float)(imaginary))

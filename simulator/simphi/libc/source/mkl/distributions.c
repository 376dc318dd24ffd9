/* Random numbers of a continuous distribution. As in MKL, one thread makes them. */
#include <__streams.h>

/* In (0, 1), from as many bits as the type holds exactly. */
#define UNIT(bits) (sizeof(real) == 4 ? ((int)(bits >> 9) + (real)0.5) * (real)0x1p-23 : (bits + (real)0.5) * (real)0x1p-32)
#define NORMAL(bits) \
    unsigned angle = bits ^ key; \
    MIX(angle); \
    real normal = sqrt@(-2 * log@(UNIT(bits))) * sin@((real)(2 * M_PI) * UNIT(angle))
enum { BOX_MULLER = 0 }; /* the method that takes two places for a number */

int v$RngUniform(int method, void *stream, int n, real *r, real a, real b)
{
    DRAW(1, a < b, real x = a + (b - a) * UNIT(bits); r[i] = x < b ? x : a)
}

int v$RngGaussian(int method, void *stream, int n, real *r, real a, real sigma)
{
    DRAW(1 + (method == BOX_MULLER), sigma > 0, NORMAL(bits); r[i] = a + sigma * normal)
}

int v$RngLognormal(int method, void *stream, int n, real *r, real a, real sigma, real b, real beta)
{
    DRAW(1, sigma > 0 && beta > 0, NORMAL(bits); r[i] = b + beta * exp@(a + sigma * normal))
}

int v$RngExponential(int method, void *stream, int n, real *r, real a, real beta)
{
    DRAW(1, beta > 0, r[i] = a - beta * log@(UNIT(bits)))
}

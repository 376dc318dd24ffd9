#include <complex.h>
#include <math.h>
#include <stdio.h>
static double complex root = 1.0 - 2.0 * I;
static float complex twice(float complex z) { return z + z; }
int main(void) {
    double complex a = 3 + 4 * I, row[64], sum = 0;
    for (int k = 0; k < 64; k++) row[k] = cexp(2 * M_PI * I * k / 64) * k;
#pragma omp parallel for reduction(+ : sum)
    for (int k = 0; k < 64; k++) sum += row[k] * conj(root);
    a *= root, a /= 2 - I, a -= 1;
    __imag__ a += 1;
    double complex b = csqrt(-4) + cpow(a, 2) + clog(a) + twice(I);
    printf("%.6f %.6f %.6f %.6f %d\n", creal(a), cimag(a), cabs(sum), carg(sum), a != root);
    printf("%.6f %.6f %g %zu\n", creal(b), cimag(b), (double)-b, sizeof(float complex));
}

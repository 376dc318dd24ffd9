/* Streams: a triad in L2. */
#include "kernel.h"

#define N 20000
double a[N] ALIGNED, b[N] ALIGNED, c[N] ALIGNED;

KERNEL void triad(int n, double s) {
#pragma omp parallel for
    EACH(i, n) a[i] = b[i] + s * c[i];
}

int main(void) {
    EACH(i, N) b[i] = c[i] = i;
    EACH(turn, 1500) triad(N, 3);
    printf("%g\n", a[11]);
    return 0;
}

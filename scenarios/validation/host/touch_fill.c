/* First touch: fills a new block once. */
#include "kernel.h"

#define N 3000000

KERNEL void fill(double *a, int n) {
#pragma omp parallel for
    EACH(i, n) a[i] = i;
}

int main(void) {
    double *a = malloc(N * sizeof *a);
    fill(a, N);
    printf("%g\n", a[N - 1]);
    return 0;
}

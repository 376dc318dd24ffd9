#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#define n 200000

void triad(int count, double *restrict a, double *restrict b, double *restrict c, double s) {
#pragma omp parallel for
    for (int i = 0; i < count; i++) a[i] = b[i] + s * c[i];
}

int main(void) {
    double *a = malloc(8L * n), *b = malloc(8L * n), *c = malloc(8L * n), begun;
    for (int i = 0; i < n; i++) b[i] = 1;
    for (int i = 0; i < n; i++) c[i] = 2;
    for (int k = 0; k <= 3; k++) {
        if (k == 1) begun = omp_get_wtime();
        triad(n, a, b, c, 3);
    }
    printf("%12.3f%8.2f\n", 1e6 * (omp_get_wtime() - begun), a[n - 1]);
}

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#define n 120

void multiply(int m, double (*restrict c)[m], double (*restrict a)[m], double (*restrict b)[m]) {
#pragma omp parallel for
    for (int j = 0; j < m; j++)
        for (int k = 0; k < m; k++)
            for (int i = 0; i < m; i++) c[j][i] = c[j][i] + a[k][i] * b[j][k];
}

int main(void) {
    double(*a)[n] = malloc(8L * n * n), (*b)[n] = malloc(8L * n * n), (*c)[n] = malloc(8L * n * n), begun;
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++) a[j][i] = 1, b[j][i] = 0.5, c[j][i] = 0;
    for (int k = 0; k <= 1; k++) {
        if (k == 1) begun = omp_get_wtime();
        multiply(n, c, a, b);
    }
    printf("%12.3f%8.2f\n", 1e6 * (omp_get_wtime() - begun), c[n - 1][n - 1]);
}

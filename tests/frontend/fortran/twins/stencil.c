#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#define n 600

void relax(int m, float (*restrict v)[m], float (*restrict u)[m]) {
#pragma omp parallel for
    for (int j = 1; j < m - 1; j++)
        for (int i = 1; i < m - 1; i++)
            v[j][i] = 0.25f * (u[j][i - 1] + u[j][i + 1] + u[j - 1][i] + u[j + 1][i]);
}

int main(void) {
    float(*u)[n] = malloc(4L * n * n), (*v)[n] = malloc(4L * n * n);
    double begun;
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++) u[j][i] = 2;
    for (int k = 0; k <= 3; k++) {
        if (k == 1) begun = omp_get_wtime();
        relax(n, v, u);
    }
    printf("%12.3f%8.2f\n", 1e6 * (omp_get_wtime() - begun), v[1][1]);
}

#include <stdio.h>
#include <stdlib.h>
#pragma omp declare target
float scale = 3;
float scaled(float x) { return scale * x; }
#pragma omp end declare target

int main(void) {
    int n = 500;
    float *x = malloc(n * sizeof *x), *y = malloc(n * sizeof *y), sum = 0, grid[4][8];
    for (int i = 0; i < n; i++) x[i] = i;
#pragma omp target data map(to: x[0:n]) map(from: y[:n])
    {
#pragma omp target
#pragma omp parallel for
        for (int i = 0; i < n; i++) y[i] = scaled(x[i]);
#pragma omp target update from(y[0:10])
        printf("%g\n", y[9]);
        x[1] = 100;
#pragma omp target update to(x[1:1])
#pragma omp target teams distribute parallel for simd reduction(+:sum) map(tofrom: sum)
        for (int i = 0; i < n; i++) sum += x[i] + y[i];
    }
#pragma omp target enter data map(to: x[:n])
#pragma omp target nowait map(from: grid) depend(out: grid)
    for (int i = 0; i < 32; i++) grid[i / 8][i % 8] = x[i];
#pragma omp taskwait
#pragma omp target exit data map(delete: x[:n])
    printf("%g %g %g\n", sum, y[n - 1], grid[3][7]);
}

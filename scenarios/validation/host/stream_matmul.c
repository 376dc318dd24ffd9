/* Streams: a matrix product along the rows. */
#include "kernel.h"

#define N 128
float a[N][N] ALIGNED, b[N][N] ALIGNED, c[N][N] ALIGNED;

KERNEL void multiply(int n) {
#pragma omp parallel for
    EACH(i, n) EACH(k, n) EACH(j, n) c[i][j] += a[i][k] * b[k][j];
}

int main(void) {
    EACH(i, N) EACH(j, N) a[i][j] = b[i][j] = (i + j) % 3;
    EACH(turn, 25) multiply(N);
    printf("%g\n", c[3][4]);
    return 0;
}

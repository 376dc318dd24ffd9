/* Streams: a five-point stencil in L2. */
#include "kernel.h"

#define N 150
double grids[2][N][N];

KERNEL void relax(int n, double (*restrict to)[N], double (*restrict from)[N]) {
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
            to[i][j] = 0.25 * (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1]);
}

int main(void) {
    EACH(i, N) EACH(j, N) grids[0][i][j] = grids[1][i][j] = 1 + i * j % 9;
    EACH(turn, 1000) relax(N, grids[~turn & 1], grids[turn & 1]);
    printf("%g\n", grids[0][70][70]);
    return 0;
}

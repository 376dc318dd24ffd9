/* Short loops: a triangular solve, whose rows shrink from 47 elements to none. */
#include "kernel.h"

double lower[48][48], x[48];

KERNEL void solve(int n, double (*restrict m)[48], double *restrict b) {
    EACH(i, n) b[i] = 1;
    EACH(j, n) for (int i = j + 1; i < n; i++) b[i] -= m[j][i] * b[j];
}

int main(void) {
    EACH(j, 48) EACH(i, 48) lower[j][i] = 0.01;
    EACH(turn, 12000) solve(48, lower, x);
    printf("%g\n", x[47]);
    return 0;
}

/* Short loops: products of 4 by 4 matrices, whose size the compiler knows. */
#include "kernel.h"

double a[64][4][4], b[4][4], c[64][4][4];

KERNEL void multiply(int n) {
    EACH(m, n) EACH(i, 4) EACH(j, 4) {
        double sum = 0;
        EACH(k, 4) sum += a[m][i][k] * b[k][j];
        c[m][i][j] = sum;
    }
}

int main(void) {
    EACH(m, 64) EACH(i, 4) EACH(j, 4) a[m][i][j] = b[i][j] = (m + i + j) % 3;
    EACH(turn, 12000) multiply(64);
    printf("%g\n", c[5][1][2]);
    return 0;
}

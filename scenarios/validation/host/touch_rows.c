/* First touch: a matrix of rows that are allocated one by one. */
#include "kernel.h"

#define N 1500
float *rows[N];

KERNEL void fill(float *row, int n, float value) {
    EACH(i, n) row[i] = value + i;
}

int main(void) {
    EACH(r, N) fill(rows[r] = malloc(N * sizeof(float)), N, r);
    printf("%g\n", rows[7][9]);
    return 0;
}

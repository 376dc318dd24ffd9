/* First touch: a freed block is given out again, with its pages. */
#include "kernel.h"

#define N 100000

KERNEL double fill(double *a, int n, double value) {
    EACH(i, n) a[i] = value;
    return a[n / 2];
}

int main(void) {
    double sum = 0;
    EACH(turn, 600) {
        double *a = malloc(N * sizeof *a);
        sum += fill(a, N, turn);
        free(a);
    }
    printf("%g\n", sum);
    return 0;
}

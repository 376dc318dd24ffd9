/* Short loops: updates of 7 elements, whose length the compiler cannot see. */
#include "kernel.h"

double x[512] ALIGNED, y[512] ALIGNED;

KERNEL void axpy(int n, double a, const double *from, double *to) {
    EACH(i, n) to[i] += a * from[i];
}

int main(void) {
    EACH(i, 512) x[i] = i;
    EACH(turn, 25000) EACH(row, 64) axpy(7, 0.5, x + 8 * row, y + 8 * row);
    printf("%g\n", y[9]);
    return 0;
}

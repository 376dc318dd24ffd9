/* Calls: the C library's sin. */
#include "kernel.h"

double x[1000], y[1000];

KERNEL void wave(int n) {
    EACH(i, n) y[i] = x[i] * sin(x[i]);
}

int main(void) {
    EACH(i, 1000) x[i] = toss() * 1.5e-7;
    EACH(turn, 1000) wave(1000);
    printf("%g\n", y[500]);
    return 0;
}

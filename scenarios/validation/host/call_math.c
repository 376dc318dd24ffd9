/* Calls: the C library's exp and log. */
#include "kernel.h"

double x[1000], y[1000];

KERNEL void softplus(int n) {
    EACH(i, n) y[i] = log(1 + exp(x[i]));
}

int main(void) {
    EACH(i, 1000) x[i] = 0.002 * i;
    EACH(turn, 800) softplus(1000);
    printf("%g\n", y[500]);
    return 0;
}

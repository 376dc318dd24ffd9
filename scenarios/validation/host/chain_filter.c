/* Recurrences: a filter whose every output depends on the last. */
#include "kernel.h"

double in[2000], out[2000];

KERNEL void smooth(int n, double keep) {
    for (int i = 1; i < n; i++) out[i] = keep * out[i - 1] + in[i];
}

int main(void) {
    EACH(i, 2000) in[i] = i % 7;
    EACH(turn, 3000) smooth(2000, 0.5);
    printf("%g\n", out[1999]);
    return 0;
}

/* Calls: a small function that is not inlined. */
#include "kernel.h"

KERNEL double cubic(double x) { return ((0.5 * x + 2) * x - 1) * x + 3; }

int main(void) {
    double sum = 0;
    EACH(i, 3000000) sum += cubic(i * 1e-6);
    printf("%g\n", sum);
    return 0;
}

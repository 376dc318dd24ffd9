/* Recurrences: a continued fraction. */
#include "kernel.h"

KERNEL double fraction(double x, int n) {
    EACH(i, n) x = 1.25 + 3 / x;
    return x;
}

int main(void) {
    printf("%g\n", fraction(2, 1500000));
    return 0;
}

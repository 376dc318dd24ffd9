/* Recurrences: a generator of random numbers, with a remainder by a constant. */
#include "kernel.h"

KERNEL long advance(long x, int n) {
    EACH(i, n) x = (x * 40014 + 7) % 2147483563;
    return x;
}

int main(void) {
    printf("%ld\n", advance(1, 2500000));
    return 0;
}

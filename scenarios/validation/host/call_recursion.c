/* Calls: a recursive sum over the halves of an array. */
#include "kernel.h"

int data[4096];

KERNEL long total(const int *a, int n) {
    if (n == 1) return a[0];
    return total(a, n / 2) ^ 3 * total(a + n / 2, n - n / 2);
}

int main(void) {
    long sum = 0;
    EACH(i, 4096) data[i] = i;
    EACH(turn, 500) sum += total(data, 4096);
    printf("%ld\n", sum);
    return 0;
}

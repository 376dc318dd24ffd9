/* Branches: trial division. */
#include "kernel.h"

KERNEL int is_prime(int n) {
    for (int d = 3; d * d <= n; d += 2)
        if (n % d == 0) return 0;
    return 1;
}

int main(void) {
    int count = 0;
    for (int n = 3; n < 300000; n += 2) count += is_prime(n);
    printf("%d\n", count);
    return 0;
}

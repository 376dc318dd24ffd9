/* True sharing: atomic updates of one counter. */
#include "kernel.h"

long counter;

KERNEL void count(int n) {
#pragma omp parallel for
    EACH(i, n) {
#pragma omp atomic
        counter += i;
    }
}

int main(void) {
    count(1500000);
    printf("%ld\n", counter);
    return 0;
}

/* Recurrences: a sum in memory that the data may overlap. */
#include "kernel.h"

double data[2000], sum, spare[2000];

KERNEL void gather(int n, double *total, const double *from, double *copy) {
    EACH(i, n) {
        *total += from[i];
        copy[i] = 0;
    }
}

int main(void) {
    EACH(i, 2000) data[i] = i;
    EACH(turn, 1500) gather(2000, &sum, data, spare);
    printf("%g\n", sum);
    return 0;
}

/* Recurrences: a sum of doubles, which gcc may not reorder. */
#include "kernel.h"

double data[2000];

KERNEL double total(int n) {
    double sum = 0;
    EACH(i, n) sum += data[i];
    return sum;
}

int main(void) {
    double sum = 0;
    EACH(i, 2000) data[i] = i;
    EACH(turn, 6000) sum += total(2000);
    printf("%g\n", sum);
    return 0;
}

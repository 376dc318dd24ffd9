/* Branches: a choice of values, which needs no jump. */
#include "kernel.h"

int from[2000] ALIGNED, to[2000] ALIGNED;

KERNEL void clamp(int n, int low, int high) {
    EACH(i, n) to[i] = from[i] < low ? low : from[i] > high ? high : from[i];
}

int main(void) {
    EACH(i, 2000) from[i] = toss() % 1000;
    EACH(turn, 15000) clamp(2000, 250, 750);
    printf("%d\n", to[17]);
    return 0;
}

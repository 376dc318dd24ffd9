/* Indirect access: looks values up in a table that L2 holds. */
#include "kernel.h"

float table[50000], out[20000];
int where[20000];

KERNEL void look_up(int n) {
    EACH(i, n) out[i] = 2 * table[where[i]];
}

int main(void) {
    EACH(i, 50000) table[i] = i;
    EACH(i, 20000) where[i] = toss() % 50000;
    EACH(turn, 600) look_up(20000);
    printf("%g\n", out[5]);
    return 0;
}

/* Branches: a test that one element in 64 passes. */
#include "kernel.h"

int data[200000], found[64];

KERNEL void note(int n) {
    EACH(i, n) if (data[i] % 64 == 0) found[data[i] >> 18]++;
}

int main(void) {
    EACH(i, 200000) data[i] = toss();
    EACH(turn, 100) note(200000);
    printf("%d\n", found[3]);
    return 0;
}

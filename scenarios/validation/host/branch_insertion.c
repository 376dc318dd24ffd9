/* Branches: sorts runs of 64 numbers by insertion. */
#include "kernel.h"

int data[64];

KERNEL void sort(int *a, int n) {
    for (int i = 1; i < n; i++) {
        int value = a[i], j = i;
        for (; j > 0 && a[j - 1] > value; j--) a[j] = a[j - 1];
        a[j] = value;
    }
}

int main(void) {
    long sum = 0;
    EACH(turn, 8000) {
        EACH(i, 64) data[i] = toss();
        sort(data, 64);
        sum += data[32];
    }
    printf("%ld\n", sum);
    return 0;
}

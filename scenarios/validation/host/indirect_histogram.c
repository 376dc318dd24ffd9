/* Indirect access: counts bytes. */
#include "kernel.h"

unsigned char pixels[30000];
int counts[256];

KERNEL void count(int n) {
    EACH(i, n) counts[pixels[i]]++;
}

int main(void) {
    EACH(i, 30000) pixels[i] = toss();
    EACH(turn, 500) count(30000);
    printf("%d\n", counts[9]);
    return 0;
}

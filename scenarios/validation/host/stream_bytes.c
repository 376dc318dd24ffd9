/* Streams: blends two images of bytes. */
#include "kernel.h"

unsigned char first[12000] ALIGNED, second[12000] ALIGNED, blend[12000] ALIGNED;

KERNEL void mix(int n) {
    EACH(i, n) blend[i] = (3 * first[i] + second[i]) >> 2;
}

int main(void) {
    EACH(i, 12000) first[i] = toss(), second[i] = toss();
    EACH(turn, 5000) mix(12000);
    printf("%d\n", blend[5]);
    return 0;
}

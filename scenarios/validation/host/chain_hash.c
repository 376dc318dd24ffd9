/* Recurrences: a hash of bytes. */
#include "kernel.h"

unsigned char text[8000];

KERNEL unsigned hash(unsigned h, int n) {
    EACH(i, n) h = (h ^ text[i]) * 16777619u;
    return h;
}

int main(void) {
    unsigned h = 1;
    EACH(i, 8000) text[i] = toss();
    EACH(turn, 800) h = hash(h, 8000);
    printf("%u\n", h);
    return 0;
}

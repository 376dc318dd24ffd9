/* Branches: copies the half of the elements that pass a test, in no order. */
#include "kernel.h"

int from[200000], to[200000];

KERNEL int filter(int n) {
    int kept = 0;
    EACH(i, n) if (from[i] & 256) to[kept++] = from[i];
    return kept;
}

int main(void) {
    int kept = 0;
    EACH(i, 200000) from[i] = toss();
    EACH(turn, 20) kept += filter(200000);
    printf("%d\n", kept);
    return 0;
}

/* False sharing: the threads count in neighbouring words. */
#include "kernel.h"

#include <omp.h>
#define PAD 1
int keys[4000], counts[4][256 * PAD] ALIGNED;

KERNEL void count(int n, int turns) {
#pragma omp parallel
    {
        int mine = omp_get_thread_num() % 256 * PAD;
#pragma omp for
        EACH(turn, turns) EACH(i, n) counts[keys[i]][mine]++;
    }
}

int main(void) {
    int sum = 0;
    EACH(i, 4000) keys[i] = toss() % 4;
    count(4000, 2000);
    EACH(i, 256 * PAD) sum += counts[1][i];
    printf("%d\n", sum);
    return 0;
}

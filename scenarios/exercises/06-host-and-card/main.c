#include "lab.h"

#define N 200000
#define STEPS 5000

void swing(float *x, int n, int steps);

int main(void) {
    int threads = 0;
#pragma offload target(mic : 0)
#pragma omp parallel reduction(+:threads)
    threads++;
    printf("The card has started %d threads.\n", threads);

    float *x = filled(N, 1);
    swing(x, N, STEPS);
    report("x", x, N);
    return 0;
}

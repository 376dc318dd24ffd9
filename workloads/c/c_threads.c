// 10^12 operations, timed by the program itself. Sweep `threads` and `affinity` over it.
#include <omp.h>
#include <stdio.h>

#define ROWS 4080
#define REPEATS 1000000
#define LENGTH 128

float x[ROWS][LENGTH] __attribute__((aligned(64)));

int main(void) {
#pragma omp parallel
    {}  // starts the threads

    double begun = omp_get_wtime();
#pragma omp parallel for
    for (int row = 0; row < ROWS; row++)
        for (int k = 0; k < REPEATS; k++)
#pragma vector aligned
            for (int i = 0; i < LENGTH; i++) x[row][i] = 0.5f * x[row][i] + 1;
    double seconds = omp_get_wtime() - begun;

    // A loop this long is only timed, so x prints as ?. With params.REPEATS=100 it is 2.
    printf("x = %g, at %.0f GFLOP/s\n", x[0][0], 2e-9 * ROWS * REPEATS * LENGTH / seconds);
    return 0;
}

// A buffer that stays on the card, against one that is made and filled for every step.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#define N 4000000
#define STEPS 10
#define MAKE alloc_if(1) free_if(0)
#define KEEP alloc_if(0) free_if(0)
#define DROP alloc_if(0) free_if(1)

__attribute__((target(mic))) void step(float *u) {
#pragma omp parallel for
    for (int i = 0; i < N; i++) u[i] += 1;
}

int main(void) {
    float *u = calloc(N, sizeof *u);
#pragma offload target(mic:0) inout(u : length(N))
    step(u);  // starts the card and its threads

    double begun = omp_get_wtime();
    for (int k = 0; k < STEPS; k++) {
#pragma offload target(mic:0) inout(u : length(N))
        step(u);
    }
    printf("copied: u = %g after %.1f ms\n", u[0], 1e3 * (omp_get_wtime() - begun));

    begun = omp_get_wtime();
#pragma offload_transfer target(mic:0) in(u : length(N) MAKE)
    for (int k = 0; k < STEPS; k++) {
#pragma offload target(mic:0) in(u : length(0) KEEP)
        step(u);
    }
#pragma offload_transfer target(mic:0) out(u : length(N) DROP)
    printf("kept:   u = %g after %.1f ms\n", u[0], 1e3 * (omp_get_wtime() - begun));
    free(u);
    return 0;
}

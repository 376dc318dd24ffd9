// Each block travels to the card while the one before it is worked on. Try params.OVERLAP=0.
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#define N 1000000
#define BLOCKS 8
#define ROUNDS 40
#define OVERLAP 1
#define KEEP alloc_if(0) free_if(0)

__attribute__((target(mic))) double work(const float *x) {
    double sum = 0;
#pragma omp parallel for simd reduction(+:sum)
    for (int i = 0; i < N; i++) {
        float root = x[i];
        for (int k = 0; k < ROUNDS; k++) root = sqrtf(root + 2);
        sum += root;
    }
    return sum;
}

int main(void) {
    float *data = malloc(sizeof(float) * N * BLOCKS);
    float *buffers[2] = {malloc(sizeof(float) * N), malloc(sizeof(float) * N)};
    for (int i = 0; i < N * BLOCKS; i++) data[i] = i / N;
    for (int k = 0; k < 2; k++) {
        float *buffer = buffers[k];
#pragma offload target(mic:0) nocopy(buffer : length(N) alloc_if(1) free_if(0))
#pragma omp parallel
        {}  // starts the card's threads too
    }

    double begun = omp_get_wtime(), sum = 0;
    for (int block = -OVERLAP; block < BLOCKS; block++) {
        int sent = block + OVERLAP;
        float *next = buffers[sent & 1], *now = buffers[block & 1];
#pragma offload_transfer target(mic:0) if(sent < BLOCKS) signal(next) \
    in(data[sent * N : N] : into(next[0 : N]) KEEP)
        if (block < 0) continue;
#pragma offload target(mic:0) wait(now) in(now : length(0) KEEP)
        sum += work(now);
    }
    printf("mean = %.4f after %.2f ms\n", sum / N / BLOCKS, 1e3 * (omp_get_wtime() - begun));

    for (int k = 0; k < 2; k++) {
        float *buffer = buffers[k];
#pragma offload_transfer target(mic:0) nocopy(buffer : length(N) alloc_if(0) free_if(1))
    }
    return 0;
}

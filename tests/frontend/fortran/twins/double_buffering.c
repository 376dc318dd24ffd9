#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#define n 200000
#define blocks 6
#define KEEP alloc_if(0) free_if(0)

__attribute__((target(mic))) double work(const float *restrict x, int count) {
    double sum = 0;
#pragma omp parallel for reduction(+:sum)
    for (int i = 0; i < count; i++) sum += sqrtf(x[i] + 2);
    return sum;
}

int main(void) {
    float *values = malloc(4L * n * blocks), *even = malloc(4L * n), *odd = malloc(4L * n);
    for (int i = 0; i < n * blocks; i++) values[i] = 2;
#pragma offload target(mic:0) nocopy(even, odd : length(n) alloc_if(1) free_if(0))
#pragma omp parallel
    {}
    double total = 0, begun = omp_get_wtime();
#pragma offload_transfer target(mic:0) signal(odd) in(values[0 : n] : into(odd[0 : n]) KEEP)
    for (int k = 0; k < blocks; k += 2) {
#pragma offload_transfer target(mic:0) signal(even) in(values[(k + 1) * n : n] : into(even[0 : n]) KEEP)
#pragma offload target(mic:0) wait(odd) nocopy(odd)
        total = total + work(odd, n);
        if (k + 2 < blocks) {
#pragma offload_transfer target(mic:0) signal(odd) in(values[(k + 2) * n : n] : into(odd[0 : n]) KEEP)
        }
#pragma offload target(mic:0) wait(even) nocopy(even)
        total = total + work(even, n);
    }
    printf("%12.3f%8.2f\n", 1e6 * (omp_get_wtime() - begun), total / n);
#pragma offload_transfer target(mic:0) nocopy(even, odd : length(n) alloc_if(0) free_if(1))
}

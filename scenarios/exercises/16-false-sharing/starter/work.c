#include <omp.h>

#define MOST_THREADS 272

static volatile long found[MOST_THREADS];  // each thread counts in an element of its own

long count_above(const float *x, int n, float limit) {
#pragma omp parallel
    {
        int me = omp_get_thread_num();
#pragma omp for
        for (int i = 0; i < n; i++)
            if (x[i] > limit) found[me]++;
    }
    long total = 0;
    for (int thread = 0; thread < MOST_THREADS; thread++) total += found[thread];
    return total;
}

// Adds to `counts` how many of the x[i], which are from 0 to 1, fall into each of up to 64 bins.
void histogram(int *counts, int bins, const float *x, int n) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        int bin = x[i] * bins;
#pragma omp critical
        counts[bin]++;
    }
}

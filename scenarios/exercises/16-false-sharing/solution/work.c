#define MOST_BINS 64

long count_above(const float *x, int n, float limit) {
    long total = 0;
#pragma omp parallel for reduction(+:total)
    for (int i = 0; i < n; i++)
        if (x[i] > limit) total++;
    return total;
}

// Adds to `counts` how many of the x[i], which are from 0 to 1, fall into each of up to 64 bins.
void histogram(int *counts, int bins, const float *x, int n) {
#pragma omp parallel
    {
        int own[MOST_BINS] = {0};
#pragma omp for
        for (int i = 0; i < n; i++) own[(int)(x[i] * bins)]++;
#pragma omp critical
        for (int bin = 0; bin < bins; bin++) counts[bin] += own[bin];
    }
}

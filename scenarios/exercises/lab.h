// Makes inputs from SEED, and prints the lines by which results are compared.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef SEED
#define SEED 1
#endif

// A number from 0 to 1 that depends on the seed, the stream and the place.
static float noise(unsigned stream, unsigned i) {
    unsigned bits = (i + (unsigned)SEED) * 2654435761u + stream * 40503u;
    bits = (bits ^ (bits >> 15) ^ (unsigned)((long)SEED >> 24)) * 2246822519u;
    return (int)((bits ^ (bits >> 13)) >> 8) * (1.0f / 16777216);
}

static void fill(float *values, int n, unsigned stream) {
#pragma omp parallel for
    for (int i = 0; i < n; i++) values[i] = noise(stream, i);
}

static float *filled(int n, unsigned stream) {
    float *values = _mm_malloc(n * sizeof *values, 64);
    fill(values, n, stream);
    return values;
}

static void report_each(const char *name, const float *values, int n) {
    for (int i = 0; i < n; i++) printf("result %s %.9g\n", name, values[i]);
}

// A sum with random weights, which a change to any value changes; and the values' length.
static void report_sums(const char *name, const float *values, int n) {
    double weighted = 0, squares = 0;
#pragma omp parallel for reduction(+:weighted, squares)
    for (int i = 0; i < n; i++) {
        weighted += values[i] * (noise(0, i) - 0.5f);
        squares += values[i] * values[i];
    }
    printf("result %s %.9g %.9g\n", name, weighted, sqrt(squares));
}

// Short arrays, such as those of the check's trials, are compared value by value.
static void report(const char *name, const float *values, int n) {
    if (n <= 1100) report_each(name, values, n);
    else report_sums(name, values, n);
}

#include "lab.h"

#define N 400000
#define BINS 16

long count_above(const float *x, int n, float limit);
void histogram(int *counts, int bins, const float *x, int n);

int main(void) {
    float *x = filled(N, 1);
    x[0] = x[N - 1] = 0.75f;  // so that the count depends on both ends
    int counts[BINS] = {0};
    printf("result above %ld\n", count_above(x, N, 0.25f));
    histogram(counts, BINS, x, N);
    for (int bin = 0; bin < BINS; bin++) printf("result counts %d\n", counts[bin]);
    return 0;
}

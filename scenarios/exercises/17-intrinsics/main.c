#include "lab.h"

#define N 2003
#define ROUNDS 100

void running_sum(float *sums, const float *x, int n);

int main(void) {
    float *x = filled(N, 1), *sums = filled(N, 2);
    for (int round = 0; round < ROUNDS; round++) running_sum(sums, x, N);
    report("sums", sums, N);
    return 0;
}

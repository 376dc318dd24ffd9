#include <immintrin.h>

// Sets sums[i] to x[0] + ... + x[i]. Both arrays start at a multiple of 64 bytes.
void running_sum(float *sums, const float *x, int n) {
    float total = 0;
    for (int i = 0; i < n; i++) {
        total += x[i];
        sums[i] = total;
    }
}

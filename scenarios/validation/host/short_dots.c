/* Short loops: sums of 12 products, which are independent of each other. */
#include "kernel.h"

float a[200][12], v[12], out[200];

KERNEL void product(int rows, int n, float (*m)[12]) {
    EACH(r, rows) {
        float sum = 0;
        EACH(i, n) sum += m[r][i] * v[i];
        out[r] = sum;
    }
}

int main(void) {
    EACH(r, 200) EACH(i, 12) a[r][i] = v[i] = (r + i) % 5;
    EACH(turn, 5000) product(200, 12, a);
    printf("%g\n", out[7]);
    return 0;
}

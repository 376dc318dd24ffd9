/* Streams: the lengths of vectors that are kept as records. */
#include "kernel.h"

struct point { float x, y, z; } points[1500];
float squares[1500];

KERNEL void square(int n, const struct point *restrict p, float *restrict out) {
    EACH(i, n) out[i] = p[i].x * p[i].x + p[i].y * p[i].y + p[i].z * p[i].z;
}

int main(void) {
    EACH(i, 1500) points[i].x = points[i].y = points[i].z = i % 11;
    EACH(turn, 12000) square(1500, points, squares);
    printf("%g\n", squares[5]);
    return 0;
}

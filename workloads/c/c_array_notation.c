// Sections, masks, a gather, a rotation, reductions and an elemental function.
#include <stdio.h>

#define N 1024

__declspec(vector) float cube(float x) { return x * x * x; }

int main(void) {
    float x[N], y[N], z[N];
    int backwards[N];
    x[:] = __sec_implicit_index(0) % 4;
    backwards[:] = N - 1 - __sec_implicit_index(0);
    y[:] = cube(x[:]);
    if (y[:] > 10) y[:] = 10;
    z[:] = y[backwards[:]];
    y[:] = __sec_rotate_left(z[:], 1);
    printf("mean = %g, ", __sec_reduce_add(y[:]) / N);
    printf("largest at even places = %g\n", __sec_reduce_max(y[0 : N / 2 : 2]));
    return 0;
}

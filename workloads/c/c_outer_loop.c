// A sparse product with short rows: lanes along each row, against a lane for each row.
#include <stdio.h>

#define N 4096

int starts[N + 1], columns[4 * N];
float values[4 * N], x[N], y[N], z[N];

int main(void) {
    for (int row = 0; row < N; row++) starts[row + 1] = starts[row] + 2 + row % 3;
    for (int k = 0; k < starts[N]; k++) columns[k] = k / 4, values[k] = 0.5f;
    x[:] = 2;

    for (int row = 0; row < N; row++)
        for (int k = starts[row]; k < starts[row + 1]; k++) y[row] += values[k] * x[columns[k]];

#pragma simd
    for (int row = 0; row < N; row++)
        for (int k = starts[row]; k < starts[row + 1]; k++) z[row] += values[k] * x[columns[k]];

    printf("y[2] = %g, z[2] = %g\n", y[2], z[2]);
    return 0;
}

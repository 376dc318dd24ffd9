#include <stdlib.h>

// Floats from the start of one row to that of the next.
int pitch_of(int columns) { return columns; }

float *new_table(int floats) { return malloc(floats * sizeof(float)); }

void blend(float *restrict a, const float *restrict b, int rows, int columns, int pitch) {
    for (int row = 0; row < rows; row++) {
        float weight = 1e-5f * (row + 1);
        for (int column = 0; column < columns; column++)
            a[row * pitch + column] += weight * (b[row * pitch + column] - a[row * pitch + column]);
    }
}

#include <stdlib.h>

// Floats from the start of one row to that of the next.
int pitch_of(int columns) { return (columns + 15) / 16 * 16; }

float *new_table(int floats) { return _mm_malloc(floats * sizeof(float), 64); }

void blend(float *restrict a, const float *restrict b, int rows, int columns, int pitch) {
    for (int row = 0; row < rows; row++) {
        int here = row * pitch, mirrored = (rows - 1 - row) * pitch;
#pragma vector aligned
        for (int column = 0; column < pitch; column++)
            a[here + column] += 0.001f * (b[mirrored + column] - a[here + column]);
    }
}

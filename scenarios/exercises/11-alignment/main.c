#include "lab.h"

#define ROWS 32
#define COLUMNS 77
#define ROUNDS 1000

int columns = COLUMNS;  // a variable, so that no loop is compiled for one length

int pitch_of(int columns);
float *new_table(int floats);
void blend(float *a, const float *b, int rows, int columns, int pitch);

int main(void) {
    int pitch = pitch_of(columns);
    float *a = new_table(ROWS * pitch), *b = new_table(ROWS * pitch);
    float *packed = filled(ROWS * COLUMNS, 1);
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < pitch; column++) {
            int is_gap = column >= COLUMNS, i = row * COLUMNS + column;
            a[row * pitch + column] = is_gap ? 0 : packed[i];
            b[row * pitch + column] = is_gap ? 0 : noise(2, i);
        }
    for (int round = 0; round < ROUNDS; round++) blend(a, b, ROWS, columns, pitch);
    for (int row = 0; row < ROWS; row++) packed[row * COLUMNS : COLUMNS] = a[row * pitch : COLUMNS];
    report("a", packed, ROWS * COLUMNS);
    return 0;
}

/* Indirect access: a sparse matrix with 9 elements in a row, times a vector. */
#include "kernel.h"

#define ROWS 2000
double values[9 * ROWS], x[ROWS], y[ROWS];
int columns[9 * ROWS], starts[ROWS + 1];

KERNEL void product(int rows) {
    EACH(r, rows) {
        double sum = 0;
        for (int k = starts[r]; k < starts[r + 1]; k++) sum += values[k] * x[columns[k]];
        y[r] = sum;
    }
}

int main(void) {
    EACH(r, ROWS) x[r] = r, starts[r + 1] = 9 * r + 9;
    EACH(k, 9 * ROWS) values[k] = 1, columns[k] = toss() % ROWS;
    EACH(turn, 800) product(ROWS);
    printf("%g\n", y[3]);
    return 0;
}

/* Streams: inverse distances, with a root and a division for each. */
#include "kernel.h"

double x[500], y[500], field[500];

KERNEL void add_charge(int n, double px, double py) {
    EACH(i, n) field[i] += 1 / sqrt((x[i] - px) * (x[i] - px) + (y[i] - py) * (y[i] - py));
}

int main(void) {
    EACH(i, 500) x[i] = y[i] = i + 0.3;
    EACH(turn, 4000) add_charge(500, turn, 1);
    printf("%g\n", field[5]);
    return 0;
}

/* Branches: the Mandelbrot set's loop, which ends when a point escapes. */
#include "kernel.h"

KERNEL int steps(double re, double im) {
    double x = 0, y = 0;
    int n = 0;
    for (; n < 200 && x * x + y * y < 4; n++) {
        double next = x * x - y * y + re;
        y = 2 * x * y + im;
        x = next;
    }
    return n;
}

int main(void) {
    double sum = 0;
    EACH(row, 250) EACH(column, 250) sum += steps(column / 100.0 - 2, row / 100.0 - 1.25);
    printf("%.2e\n", sum);
    return 0;
}

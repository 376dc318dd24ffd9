/* Calls: an integrand that is passed as a pointer. */
#include "kernel.h"

KERNEL double bell(double x) { return 4 / (1 + x * x); }

KERNEL double integral(double (*f)(double), int n) {
    double sum = 0, step = 1.0 / n;
    EACH(i, n) sum += f((i + 0.5) * step);
    return sum * step;
}

int main(void) {
    printf("%g\n", integral(bell, 3000000));
    return 0;
}

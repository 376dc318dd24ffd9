// One loop offloaded twice: with the default copies, and with only those that it needs.
#include <omp.h>
#include <stdio.h>

#define N 4000000

__attribute__((target(mic))) float x[N], y[N];

__attribute__((target(mic))) void line(float slope, float shift) {
#pragma omp parallel for
    for (int i = 0; i < N; i++) y[i] = slope * x[i] + shift;
}

int main(void) {
    for (int i = 0; i < N; i++) x[i] = i % 10;
#pragma offload target(mic) in(x) out(y)
    line(0, 0);  // starts the card and its threads, which is not to be timed

    double begun = omp_get_wtime();
#pragma offload target(mic) inout(x, y)
    line(2, 1);
    printf("both ways: y[7] = %g after %.2f ms\n", y[7], 1e3 * (omp_get_wtime() - begun));

    begun = omp_get_wtime();
#pragma offload target(mic) in(x) out(y)
    line(3, 1);
    printf("one way:   y[7] = %g after %.2f ms\n", y[7], 1e3 * (omp_get_wtime() - begun));
    return 0;
}

// Pi, of which one OpenMP section sums a part on the host while another offloads the rest.
#include <omp.h>
#include <stdio.h>

#define N 200000000
#define HOST_PERCENT 1

__attribute__((target(mic))) double strips(long first, long stop) {
    double sum = 0;
#pragma omp parallel for reduction(+:sum)
    for (long i = first; i < stop; i++) {
        double x = (i + 0.5) / N;
        sum += 4 / (1 + x * x);
    }
    return sum / N;
}

int main(void) {
    long border = (long)N * HOST_PERCENT / 100;
    double near, far;
#pragma offload target(mic)
    strips(0, 0);  // starts the card and its threads

    double begun = omp_get_wtime();
#pragma omp parallel sections num_threads(2)
    {
#pragma omp section
        {
#pragma offload target(mic) out(far)
            far = strips(border, N);
        }
#pragma omp section
        near = strips(0, border);  // a team inside a team has one thread
    }
    printf("pi = %.6f after %.2f ms\n", near + far, 1e3 * (omp_get_wtime() - begun));
    return 0;
}

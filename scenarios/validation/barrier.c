// The time of one barrier.
#include <omp.h>
#include <stdio.h>

int main(void) {
#pragma omp parallel
    {
#pragma omp barrier
        double start = omp_get_wtime();
        for (int k = 0; k < 10; k++) {
#pragma omp barrier
        }
#pragma omp master
        printf("%.9g\n", (omp_get_wtime() - start) / 10);
    }
    return 0;
}

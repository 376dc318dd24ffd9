// The time to count keys into 1000 shared bins. The argument is their deviation, or 0 if uniform.
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#define KEYS 262144
#define BINS 1000

int keys[KEYS], bins[BINS];

int key(double deviation) {
    double normal = sqrt(-2 * log(1 - drand48())) * cos(2 * M_PI * drand48());
    return floor(deviation ? BINS / 2 + deviation * normal : BINS * drand48());
}

int main(int argc, char **argv) {
    double deviation = atof(argv[1]), start;
    for (int i = 0; i < KEYS; i++)
        do keys[i] = key(deviation);
        while (keys[i] < 0 || keys[i] >= BINS);
    for (int pass = 0; pass < 2; pass++) {
        start = omp_get_wtime();
#pragma omp parallel for
        for (int i = 0; i < KEYS; i++) {
#pragma omp atomic
            bins[keys[i]]++;
        }
    }
    printf("%.9g\n", omp_get_wtime() - start);
    return 0;
}

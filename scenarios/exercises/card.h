// A first offload starts the card and its threads, which takes far longer than any later one.
#include <stdio.h>

static void start_card(void) {
    int threads = 0;
#pragma offload target(mic : 0)
#pragma omp parallel reduction(+:threads)
    threads++;
    printf("The card has started %d threads.\n", threads);
}

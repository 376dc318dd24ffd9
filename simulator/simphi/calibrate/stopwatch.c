/* Linked into a program that is timed for real. It writes the seconds from just before main() to
   the exit into the file that SIMPHI_SECONDS names, so that loading the program does not count. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

static struct timespec began;

__attribute__((constructor)) static void simphi_start(void) {
#ifdef __linux__
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0); /* the prediction is for pages of 4 KiB */
#endif
    clock_gettime(CLOCK_MONOTONIC, &began);
}

__attribute__((destructor)) static void simphi_stop(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    FILE *file = fopen(getenv("SIMPHI_SECONDS"), "w");
    fprintf(file, "%.9f", (now.tv_sec - began.tv_sec) + 1e-9 * (now.tv_nsec - began.tv_nsec));
    fclose(file);
}

// A loop whose lanes may conflict, and two ways to promise the compiler that they do not.
#include <stdio.h>

#define N 4096

void plain(float *to, const float *from, const int *place) {
    for (int i = 0; i < N; i++) to[place[i]] += from[i];
}

void with_ivdep(float *to, const float *from, const int *place) {
#pragma ivdep
    for (int i = 0; i < N; i++) to[place[i]] += from[i];
}

void with_simd(float *to, const float *from, const int *place) {
#pragma simd vectorlength(16)
    for (int i = 0; i < N; i++) to[place[i]] += from[i];
}

// Here a test at run time would do, and `restrict` saves it.
void with_restrict(float *restrict to, const float *from) {
    for (int i = 0; i < N; i++) to[i] += from[i];
}

int main(void) {
    static float to[N], from[N];
    static int place[N];
    for (int i = 0; i < N; i++) from[i] = 1, place[i] = i ^ 1;  // i / 2 breaks the promises
    plain(to, from, place);
    with_ivdep(to, from, place);
    with_simd(to, from, place);
    with_restrict(to, from);
    printf("to[0] = %g\n", to[0]);
    return 0;
}

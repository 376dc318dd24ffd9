#include "lab.h"

#define N 2000
#define ROUNDS 200

void ease_all(float *a, int n);
void advance(float *a, float *b, int n);
void deposit(float *b, const float *a, const int *place, int n);

float ease(float x) { return x + 0.001f * x * (1 - x); }

int main(void) {
    float *a = filled(N, 1), *b = filled(N, 2);
    int *place = malloc(N * sizeof *place);
    for (int i = 0; i < N; i++) place[i] = 7 * i % N;  // a permutation, unless 7 divides N
    for (int round = 0; round < ROUNDS; round++) {
        ease_all(a, N);
        advance(a, b, N);
        deposit(b, a, place, N);
    }
    report("a", a, N);
    report("b", b, N);
    return 0;
}

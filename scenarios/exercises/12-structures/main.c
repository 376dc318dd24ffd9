#include "lab.h"

#define N 1000
#define STEPS 1000

void create(int n);
void put(int i, float x, float y, float mass, float charge);
void step(int n, float field);
float x_of(int i), y_of(int i);

int main(void) {
    create(N);
    for (int i = 0; i < N; i++) put(i, noise(1, i), noise(2, i), 1 + noise(3, i), noise(4, i));
    for (int k = 0; k < STEPS; k++) step(N, noise(5, k));
    float *places = malloc(2 * N * sizeof *places);
    for (int i = 0; i < N; i++) places[i] = x_of(i), places[N + i] = y_of(i);
    report("places", places, 2 * N);
    return 0;
}

#include "card.h"
#include "lab.h"

#define N 1000000
#define STEPS 20

void conduct(float *heat, float *rate, float *flow, int n, int steps);

int main(void) {
    start_card();
    float *heat = filled(N, 1), *rate = filled(N, 2), *flow = filled(N, 3);
    conduct(heat, rate, flow, N, STEPS);
    report("heat", heat, N);
    return 0;
}

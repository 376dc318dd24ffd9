// Heat spreads along a rod. `flow` is scratch space: the caller neither sets nor reads it.
void conduct(float *heat, float *rate, float *flow, int n, int steps) {
    for (int step = 0; step < steps; step++) {
#pragma offload target(mic) inout(heat, rate, flow : length(n))
#pragma omp parallel
        {
#pragma omp for
            for (int i = 1; i < n - 1; i++) flow[i] = rate[i] * (heat[i - 1] - 2 * heat[i] + heat[i + 1]);
#pragma omp for
            for (int i = 1; i < n - 1; i++) heat[i] += 0.25f * flow[i];
        }
    }
}

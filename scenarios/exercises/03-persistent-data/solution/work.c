// Heat spreads along a rod. `flow` is scratch space: the caller neither sets nor reads it.
void conduct(float *heat, float *rate, float *flow, int n, int steps) {
#pragma offload_transfer target(mic) in(heat, rate : length(n) free_if(0)) \
    nocopy(flow : length(n) alloc_if(1) free_if(0))
    for (int step = 0; step < steps; step++) {
#pragma offload target(mic) in(heat, rate, flow : length(0) alloc_if(0) free_if(0))
#pragma omp parallel
        {
#pragma omp for
            for (int i = 1; i < n - 1; i++) flow[i] = rate[i] * (heat[i - 1] - 2 * heat[i] + heat[i + 1]);
#pragma omp for
            for (int i = 1; i < n - 1; i++) heat[i] += 0.25f * flow[i];
        }
    }
#pragma offload_transfer target(mic) out(heat : length(n) alloc_if(0)) \
    nocopy(rate, flow : length(n) alloc_if(0) free_if(1))
}

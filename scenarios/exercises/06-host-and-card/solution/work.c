// Each x[i] is a mass on a stiff spring, released from rest.
__attribute__((target(mic))) static void swing_part(float *x, int n, int steps) {
#pragma omp parallel for simd
    for (int i = 0; i < n; i++) {
        float place = x[i], speed = 0;
        for (int step = 0; step < steps; step++) {
            speed -= 0.01f * place * (1 + place * place);
            place += 0.01f * speed;
        }
        x[i] = place;
    }
}

void swing(float *x, int n, int steps) {
    int on_card = 0.8 * n;
#pragma offload target(mic : 0) inout(x : length(on_card)) signal(x)
    swing_part(x, on_card, steps);
    swing_part(x + on_card, n - on_card, steps);
#pragma offload_wait target(mic : 0) wait(x)
}

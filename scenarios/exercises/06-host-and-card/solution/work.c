// Replaces each x[i] with the mean pull on it of springs that are anchored from 0 to 1.
__attribute__((target(mic))) static void pull_part(float *x, int n, int springs) {
    float gap = 1.0f / springs;
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        float place = x[i], total = 0;
        for (int j = 0; j < springs; j++) {
            float stretch = j * gap - place;
            total += stretch * (1 + stretch * stretch);
        }
        x[i] = total * gap;
    }
}

void pull(float *x, int n, int springs) {
    int on_card = 0.75 * n;
#pragma offload target(mic : 0) inout(x : length(on_card)) signal(x)
    pull_part(x, on_card, springs);
    pull_part(x + on_card, n - on_card, springs);
#pragma offload_wait target(mic : 0) wait(x)
}

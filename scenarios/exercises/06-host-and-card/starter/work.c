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
#pragma offload target(mic : 0) inout(x : length(n))
    pull_part(x, n, springs);
}

// Swings the masses on the card, and meanwhile measures the host's own data.
// Returns the energy of the masses plus that of `others`.
double swing(float *x, float *others, int n, int steps) {
    double energy = 0, other_energy = 0;
#pragma offload target(mic : 0) inout(x : length(n)) signal(x)
#pragma omp parallel for
    for (int i = 0; i < n; i++) {
        float place = x[i], speed = 0;
        for (int step = 0; step < steps; step++) {
            speed -= 0.01f * place * (1 + place * place);
            place += 0.01f * speed;
        }
        x[i] = place;
    }

#pragma omp parallel for reduction(+:other_energy)
    for (int i = 0; i < n; i++) other_energy += others[i] * others[i];

#pragma offload_wait target(mic : 0) wait(x)
    for (int i = 0; i < n; i++) energy += x[i] * x[i];
    return energy + other_energy;
}

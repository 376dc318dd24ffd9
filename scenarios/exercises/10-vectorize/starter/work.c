float ease(float x);  // in main.c

void ease_all(float *a, int n) {
    for (int i = 0; i < n; i++) a[i] = ease(a[i]);
}

void advance(float *a, float *b, int n) {
    float weight = 0;
    for (int i = 0; i < n; i++) {
        weight += 1.0f / 1048576;
        a[i] += weight * (b[i] - a[i]);
    }
}

void deposit(float *b, const float *a, const int *place, int n) {
    for (int i = 0; i < n; i++) b[place[i]] = 0.999f * b[place[i]] + 0.001f * a[i];
}

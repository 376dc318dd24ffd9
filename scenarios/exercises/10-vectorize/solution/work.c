static float ease(float x) { return x + 0.001f * x * (1 - x); }

void ease_all(float *a, int n) {
    for (int i = 0; i < n; i++) a[i] = ease(a[i]);
}

void advance(float *a, float *b, int n) {
    for (int i = 0; i < n; i++) a[i] += (i + 1) * (1.0f / 1048576) * (b[i] - a[i]);
}

void deposit(float *b, const float *a, const int *place, int n) {
#pragma ivdep
    for (int i = 0; i < n; i++) b[place[i]] = 0.999f * b[place[i]] + 0.001f * a[i];
}

#include <offload.h>
#include <stdlib.h>

float *new_frame(int pixels) { return _Offload_shared_malloc(pixels * sizeof(float)); }
float *new_table(int entries) { return _Offload_shared_malloc(entries * sizeof(float)); }

_Cilk_shared void smooth_on_card(float *frame, int pixels) {
#pragma omp parallel for simd
    for (int i = 0; i < pixels; i++) {
        float shade = frame[i];
        for (int pass = 0; pass < 20; pass++) shade += 0.1f * shade * (1 - shade);
        frame[i] = shade;
    }
}

_Cilk_shared void tally_on_card(float *table, int entries, int first) {
    for (int i = first; i < entries; i += 500000) table[i] += 1;
}

void smooth(float *frame, int pixels) {
    _Cilk_offload smooth_on_card(frame, pixels);
}

void tally(float *table, int entries, int first) {
    _Cilk_offload tally_on_card(table, entries, first);
}

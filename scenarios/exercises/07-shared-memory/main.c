#include "card.h"
#include "lab.h"

#define PIXELS 500000
#define ENTRIES 4000000
#define ROUNDS 4

float *new_frame(int pixels);
float *new_table(int entries);
void smooth(float *frame, int pixels);
void tally(float *table, int entries, int first);

int main(void) {
    start_card();
    float *frame = new_frame(PIXELS), *table = new_table(ENTRIES);
    fill(table, ENTRIES, 1);
    for (int round = 0; round < ROUNDS; round++) {
        fill(frame, PIXELS, 2 + round);
        smooth(frame, PIXELS);
        tally(table, ENTRIES, round);
        report("frame", frame, PIXELS);
    }
    report("table", table, ENTRIES);
    return 0;
}

// Threads pass rows on by flags, as a sweep does, in a class.
#include <cstdio>
#include <omp.h>
#include <vector>
struct Sweep {
    std::vector<long> cells = std::vector<long>(64, 1);
    volatile int done[8] = {};
    void run() {
#pragma omp parallel num_threads(8)
        for (int step = 1, me = omp_get_thread_num(); step <= 20; step++) {
            while (me && done[me - 1] < step) {
#pragma omp flush
            }
            while (me < 7 && done[me + 1] < step - 1) {
#pragma omp flush
            }
            for (int i = me ? 8 * me : 1; i < 8 * me + 8; i++) cells[i] = (cells[i] + cells[i - 1]) % 9973;
#pragma omp flush
            done[me] = step;
#pragma omp flush
        }
    }
};
int main() {
    Sweep sweep;
    sweep.run();
    std::printf("%ld\n", sweep.cells[63]);
}

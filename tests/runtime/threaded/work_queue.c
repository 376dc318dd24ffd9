// A stack of work under a nest lock, and a spin lock made of an atomic exchange.
#include <omp.h>
#include <stdio.h>
static omp_nest_lock_t lock;
static int stack[4000], top, busy, flag;
static long leaves;
static void push(int depth) {
    omp_set_nest_lock(&lock);
    stack[top++] = depth;
    omp_unset_nest_lock(&lock);
}
int main(void) {
    omp_init_nest_lock(&lock);
    push(8);
#pragma omp parallel
    for (;;) {
        omp_set_nest_lock(&lock);
        int depth = top ? stack[--top] : -1, is_over = depth < 0 && !busy;
        busy += depth >= 0;
        omp_unset_nest_lock(&lock);
        if (is_over) break;
        if (depth < 0) continue;
        if (!depth) {
            while (__sync_lock_test_and_set(&flag, 1)) {}
            leaves++;
            __sync_lock_release(&flag);
        }
        omp_set_nest_lock(&lock);
        if (depth) push(depth - 1), push(depth - 1);
        busy--;
        omp_unset_nest_lock(&lock);
    }
    printf("%ld\n", leaves);
}

/* OpenMP's locks, and those of its routines and Intel's that need nothing of the runtime. */
#include <omp.h>

/* A lock holds the number of one of the runtime's. A second argument of __lock is 1 if it may nest,
   plus 2 if it may fail. */
void omp_init_lock(int *lock) { *lock = __new_lock(); }
void omp_init_lock_with_hint(int *lock, int hint) { *lock = __new_lock(); }
void omp_destroy_lock(int *lock) { *lock = 0; }
void omp_set_lock(int *lock) { __lock(*lock, 0); }
void omp_unset_lock(int *lock) { __unlock(*lock); }
int omp_test_lock(int *lock) { return __lock(*lock, 2); }
void omp_init_nest_lock(int *lock) { *lock = __new_lock(); }
void omp_init_nest_lock_with_hint(int *lock, int hint) { *lock = __new_lock(); }
void omp_destroy_nest_lock(int *lock) { *lock = 0; }
void omp_set_nest_lock(int *lock) { __lock(*lock, 1); }
void omp_unset_nest_lock(int *lock) { __unlock(*lock); }
int omp_test_nest_lock(int *lock) { return __lock(*lock, 3); }

double omp_get_wtick(void) { return 1e-9; }
int omp_get_max_task_priority(void) { return 0; }

/* Waiting threads are timed as if they never slept, whatever these say. */
static int blocktime = 200, library = 3;
void kmp_set_blocktime(int milliseconds) { blocktime = milliseconds; }
int kmp_get_blocktime(void) { return blocktime; }
void kmp_set_library(int mode) { library = mode; }
int kmp_get_library(void) { return library; }
void kmp_set_library_serial(void) { library = 1, omp_set_num_threads(1); }
void kmp_set_library_turnaround(void) { library = 2; }
void kmp_set_library_throughput(void) { library = 3; }
void kmp_set_warnings_on(void) {}
void kmp_set_warnings_off(void) {}
void kmp_set_stacksize(int size) { kmp_set_stacksize_s(size); }
int kmp_get_stacksize(void) { return kmp_get_stacksize_s(); }

void *kmp_malloc(size_t size) { return malloc(size); }
void *kmp_aligned_malloc(size_t size, size_t boundary) { return _mm_malloc(size, boundary); }
void *kmp_calloc(size_t count, size_t size) { return calloc(count, size); }
void *kmp_realloc(void *block, size_t size) { return realloc(block, size); }
void kmp_free(void *block) { free(block); }

/* A mask has a bit for each processor, as a cpu_set_t has. */
enum { MASK_BYTES = 128 };
static unsigned char *byte(void **mask, int processor) { return (unsigned char *)*mask + processor / 8; }
static int is_absent(int processor) { return processor < 0 || processor >= kmp_get_affinity_max_proc(); }
int kmp_get_affinity_max_proc(void) { return get_nprocs(); }
void kmp_create_affinity_mask(void **mask) { *mask = calloc(MASK_BYTES, 1); }
void kmp_destroy_affinity_mask(void **mask) { free(*mask); }
int kmp_get_affinity(void **mask) { return sched_getaffinity(0, MASK_BYTES, *mask); }
int kmp_set_affinity(void **mask) { return sched_setaffinity(0, MASK_BYTES, *mask); }

int kmp_set_affinity_mask_proc(int processor, void **mask)
{
    return is_absent(processor) ? -1 : (*byte(mask, processor) |= 1 << processor % 8, 0);
}

int kmp_unset_affinity_mask_proc(int processor, void **mask)
{
    return is_absent(processor) ? -1 : (*byte(mask, processor) &= ~(1 << processor % 8), 0);
}

int kmp_get_affinity_mask_proc(int processor, void **mask)
{
    return is_absent(processor) ? -1 : *byte(mask, processor) >> processor % 8 & 1;
}

/* Row by row. It can copy so many dimensions. */
int omp_target_memcpy_rect(void *target, const void *source, size_t element, int dimensions, const size_t *volume,
                           const size_t *to, const size_t *from, const size_t *target_shape,
                           const size_t *source_shape, int receiver, int sender)
{
    if (!target && !source) return 64;
    size_t target_row = element, source_row = element;
    for (int k = 1; k < dimensions; k++) target_row *= target_shape[k], source_row *= source_shape[k];
    if (dimensions == 1)
        return omp_target_memcpy(target, source, element * *volume, element * *to, element * *from, receiver, sender);
    for (size_t k = 0; k < *volume; k++)
        omp_target_memcpy_rect((char *)target + (*to + k) * target_row, (char *)source + (*from + k) * source_row, element,
                               dimensions - 1, volume + 1, to + 1, from + 1, target_shape + 1, source_shape + 1, receiver, sender);
    return 0;
}

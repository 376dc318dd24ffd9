#pragma once
typedef int omp_lock_t, omp_nest_lock_t;
typedef enum { omp_sched_static = 1, omp_sched_dynamic, omp_sched_guided, omp_sched_auto } omp_sched_t;
typedef enum {
    omp_proc_bind_false, omp_proc_bind_true, omp_proc_bind_master, omp_proc_bind_close, omp_proc_bind_spread
} omp_proc_bind_t;
typedef enum {
    omp_lock_hint_none, omp_lock_hint_uncontended, omp_lock_hint_contended,
    omp_lock_hint_nonspeculative = 4, omp_lock_hint_speculative = 8
} omp_lock_hint_t;
typedef void *kmp_affinity_mask_t;

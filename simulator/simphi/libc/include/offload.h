#pragma once
#include <omp.h>
#include <stddef.h>
#include <stdint.h>
#define TARGET_ATTRIBUTE __attribute__((target(mic)))
typedef enum { TARGET_NONE, TARGET_HOST, TARGET_MIC } TARGET_TYPE;
#define DEFAULT_TARGET_TYPE TARGET_MIC
#define DEFAULT_TARGET_NUMBER 0
typedef enum {
    OFFLOAD_SUCCESS, OFFLOAD_DISABLED, OFFLOAD_UNAVAILABLE,
    OFFLOAD_OUT_OF_MEMORY, OFFLOAD_PROCESS_DIED, OFFLOAD_ERROR
} _Offload_result;
typedef struct {
    _Offload_result result;
    int device_number;
    size_t data_sent, data_received;
} _Offload_status;
typedef uint64_t _Offload_stream;
#define OFFLOAD_STATUS_INITIALIZER { OFFLOAD_DISABLED, -1, 0, 0 }
#define OFFLOAD_STATUS_INIT(status) ((status).result = OFFLOAD_DISABLED)
#define OFFLOAD_REPORT_OFF 0
#define OFFLOAD_REPORT_ON 1

/* Only the host's threads take these locks, so they are its own. */
typedef struct { omp_lock_t lock; } omp_lock_target_t, omp_nest_lock_target_t;
#define omp_init_lock_target(type, card, own) omp_init_lock(&(own)->lock)
#define omp_destroy_lock_target(type, card, own) omp_destroy_lock(&(own)->lock)
#define omp_set_lock_target(type, card, own) omp_set_lock(&(own)->lock)
#define omp_unset_lock_target(type, card, own) omp_unset_lock(&(own)->lock)
#define omp_test_lock_target(type, card, own) omp_test_lock(&(own)->lock)
#define omp_init_nest_lock_target(type, card, own) omp_init_nest_lock(&(own)->lock)
#define omp_destroy_nest_lock_target(type, card, own) omp_destroy_nest_lock(&(own)->lock)
#define omp_set_nest_lock_target(type, card, own) omp_set_nest_lock(&(own)->lock)
#define omp_unset_nest_lock_target(type, card, own) omp_unset_nest_lock(&(own)->lock)
#define omp_test_nest_lock_target(type, card, own) omp_test_nest_lock(&(own)->lock)

/* These settings change no time, so one value serves the host and the cards. */
typedef struct { kmp_affinity_mask_t mask; } kmp_affinity_mask_target_t;
#define kmp_set_blocktime_target(type, card, time) kmp_set_blocktime(time)
#define kmp_get_blocktime_target(type, card) kmp_get_blocktime()
#define kmp_set_library_target(type, card, mode) kmp_set_library(mode)
#define kmp_get_library_target(type, card) kmp_get_library()
#define kmp_set_library_turnaround_target(type, card) kmp_set_library_turnaround()
#define kmp_set_library_throughput_target(type, card) kmp_set_library_throughput()
#define kmp_set_library_serial_target(type, card) omp_set_num_threads_target(type, card, 1)
#define kmp_set_defaults_target(type, card, text) kmp_set_defaults(text)
#define kmp_set_stacksize_target kmp_set_stacksize_s_target
#define kmp_get_stacksize_target (int)kmp_get_stacksize_s_target
#define kmp_get_affinity_max_proc_target omp_get_num_procs_target
#define kmp_create_affinity_mask_target(type, card, own) kmp_create_affinity_mask(&(own)->mask)
#define kmp_destroy_affinity_mask_target(type, card, own) kmp_destroy_affinity_mask(&(own)->mask)
#define kmp_set_affinity_target(type, card, own) kmp_set_affinity(&(own)->mask)
#define kmp_get_affinity_target(type, card, own) kmp_get_affinity(&(own)->mask)
#define kmp_set_affinity_mask_proc_target(type, card, k, own) kmp_set_affinity_mask_proc(k, &(own)->mask)
#define kmp_unset_affinity_mask_proc_target(type, card, k, own) kmp_unset_affinity_mask_proc(k, &(own)->mask)
#define kmp_get_affinity_mask_proc_target(type, card, k, own) kmp_get_affinity_mask_proc(k, &(own)->mask)

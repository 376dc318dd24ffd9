/* Only so that code which is never reached may name these. */
#pragma once
#include <sched.h>
typedef unsigned long pthread_t;
typedef struct { long __opaque[8]; } pthread_attr_t, pthread_mutex_t, pthread_cond_t, pthread_barrier_t;
#define PTHREAD_MUTEX_INITIALIZER {{0}}
#define PTHREAD_COND_INITIALIZER {{0}}

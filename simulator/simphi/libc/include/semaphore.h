#pragma once
#include <pthread.h>
typedef struct __semaphore { pthread_mutex_t __mutex; pthread_cond_t __posted; long __value; } sem_t;

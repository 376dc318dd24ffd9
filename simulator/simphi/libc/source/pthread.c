/* POSIX mutexes, conditions, barriers, semaphores and keys, over the runtime's locks. */
#include <errno.h>
#include <semaphore.h>

/* One that has only been given its initializer gets its number when it is first used. */
static long number(struct __mutex *mutex) { return mutex->__lock ? mutex->__lock : __number_lock(mutex); }

int pthread_mutex_init(struct __mutex *mutex, const struct __attributes *given)
{
    *mutex = (struct __mutex){__new_lock(), given ? given->__kind : 0};
    return 0;
}

int pthread_mutex_lock(struct __mutex *mutex) { return __lock(number(mutex), mutex->__kind), 0; }
int pthread_mutex_trylock(struct __mutex *mutex) { return __lock(number(mutex), mutex->__kind | 2) ? 0 : EBUSY; }
int pthread_mutex_unlock(struct __mutex *mutex) { return __unlock(number(mutex)), 0; }
int pthread_mutex_destroy(struct __mutex *mutex) { return 0; }
int pthread_mutexattr_init(struct __attributes *own) { return own->__kind = 0; }
int pthread_mutexattr_settype(struct __attributes *own, int kind) { return own->__kind = kind, 0; }
int pthread_mutexattr_destroy(struct __attributes *own) { return 0; }

int pthread_spin_init(struct __mutex *lock, int is_shared) { return pthread_mutex_init(lock, NULL); }
int pthread_spin_lock(struct __mutex *lock) { return pthread_mutex_lock(lock); }
int pthread_spin_trylock(struct __mutex *lock) { return pthread_mutex_trylock(lock); }
int pthread_spin_unlock(struct __mutex *lock) { return pthread_mutex_unlock(lock); }
int pthread_spin_destroy(struct __mutex *lock) { return 0; }

int pthread_cond_init(struct __condition *condition, const struct __attributes *given) { return 0; }
int pthread_cond_destroy(struct __condition *condition) { return 0; }

int pthread_cond_wait(struct __condition *condition, struct __mutex *mutex)
{
    __listen(condition);
    pthread_mutex_unlock(mutex);
    __await(condition);
    return pthread_mutex_lock(mutex);
}

int pthread_barrier_init(struct __condition *barrier, const struct __attributes *given, unsigned size)
{
    return (barrier->__size = size) ? 0 : EINVAL;
}

int pthread_barrier_wait(struct __condition *barrier) { return __barrier_wait(barrier, barrier->__size); }
int pthread_barrier_destroy(struct __condition *barrier) { return 0; }

int sem_init(struct __semaphore *own, int is_shared, unsigned value)
{
    own->__value = value;
    return pthread_mutex_init(&own->__mutex, NULL);
}

int sem_wait(struct __semaphore *own)
{
    pthread_mutex_lock(&own->__mutex);
    while (!own->__value) pthread_cond_wait(&own->__posted, &own->__mutex);
    own->__value--;
    return pthread_mutex_unlock(&own->__mutex);
}

int sem_post(struct __semaphore *own)
{
    pthread_mutex_lock(&own->__mutex);
    own->__value++;
    pthread_cond_signal(&own->__posted);
    return pthread_mutex_unlock(&own->__mutex);
}

int sem_destroy(struct __semaphore *own) { return 0; }

static struct __mutex once = {0, 1};

int pthread_once(int *is_done, __typeof__(void (*)(void)) action)
{
    pthread_mutex_lock(&once);
    if (!*is_done) action(), *is_done = 1;
    return pthread_mutex_unlock(&once);
}

enum { MOST_KEYS = 128 };
static __thread const void *values[MOST_KEYS];
static int keys;

int pthread_key_create(int *key, ...) { return (*key = __sync_fetch_and_add(&keys, 1)) < MOST_KEYS ? 0 : EAGAIN; }
int pthread_key_delete(int key) { return 0; }
int pthread_setspecific(int key, const void *value) { return values[key] = value, 0; }
void *pthread_getspecific(int key) { return (void *)values[key]; }

/* Every thread has the stack of an OpenMP thread, and may be joined. */
int pthread_attr_init(struct __attributes *own) { return own->__size = 8 << 20, own->__kind = 0; }
int pthread_attr_destroy(struct __attributes *own) { return 0; }
int pthread_attr_setdetachstate(struct __attributes *own, int state) { return 0; }
int pthread_attr_setscope(struct __attributes *own, int scope) { return 0; }
int pthread_attr_setstacksize(struct __attributes *own, size_t size) { return kmp_set_stacksize_s(own->__size = size), 0; }
int pthread_attr_getstacksize(const struct __attributes *own, size_t *size) { return *size = own->__size, 0; }
int pthread_attr_setaffinity_np(struct __attributes *own, size_t size, const void *set) { return sched_setaffinity(0, size, set); }
int pthread_setaffinity_np(unsigned long thread, size_t size, const void *set) { return sched_setaffinity(0, size, set); }
int pthread_getaffinity_np(unsigned long thread, size_t size, void *set) { return sched_getaffinity(0, size, set); }
int pthread_detach(unsigned long thread) { return 0; }
int pthread_equal(unsigned long a, unsigned long b) { return a == b; }
int pthread_setconcurrency(int threads) { return 0; }
int pthread_yield(void) { return __sync_synchronize(), 0; }

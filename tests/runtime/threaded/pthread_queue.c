// A bounded queue between POSIX threads, with a condition variable, a barrier and a key.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static pthread_barrier_t all;
static pthread_once_t once = PTHREAD_ONCE_INIT;
static int queue[4], held, started;
static __thread long own;
static void start(void) { started++; }
static void *produce(void *first) {
    pthread_once(&once, start);
    for (int k = 0; k < 50; k++) {
        pthread_mutex_lock(&guard);
        while (held == 4) pthread_cond_wait(&changed, &guard);
        queue[held++] = k + (int)(long)first;
        pthread_cond_broadcast(&changed);
        pthread_mutex_unlock(&guard);
        own++;
    }
    pthread_barrier_wait(&all);
    pthread_exit((void *)own);
}
int main(void) {
    pthread_t threads[3];
    long sum = 0, made = 0;
    pthread_barrier_init(&all, NULL, 4);
    for (long t = 0; t < 3; t++) pthread_create(&threads[t], NULL, produce, (void *)(100 * t));
    for (int k = 0; k < 150; k++) {
        pthread_mutex_lock(&guard);
        while (!held) pthread_cond_wait(&changed, &guard);
        sum += queue[--held];
        pthread_cond_broadcast(&changed);
        pthread_mutex_unlock(&guard);
    }
    pthread_barrier_wait(&all);
    for (int t = 0; t < 3; t++) {
        void *count;
        pthread_join(threads[t], &count);
        made += (long)count;
    }
    printf("%ld %ld %ld %d\n", sum, made, own, started);
}

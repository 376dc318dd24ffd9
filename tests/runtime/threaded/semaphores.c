// Two POSIX threads take turns at one variable.
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
static sem_t ping, pong;
static unsigned value = 1;
static void *other(void *unused) {
    for (int k = 0; k < 20; k++) {
        sem_wait(&ping);
        value = 3 * value + 1;
        sem_post(&pong);
    }
    return unused;
}
int main(void) {
    pthread_t thread;
    sem_init(&ping, 0, 0), sem_init(&pong, 0, 0);
    pthread_create(&thread, NULL, other, NULL);
    for (int k = 0; k < 20; k++) {
        value ^= k;
        sem_post(&ping);
        sem_wait(&pong);
    }
    pthread_join(thread, NULL);
    printf("%u\n", value);
}

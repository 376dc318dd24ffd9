/* The same sequences as the GNU C library's, whose rand() also takes a lock. */
#include <stdlib.h>

static unsigned table[31];
static int front = -1;
static unsigned long state48;

static unsigned rand_next(void)
{
    unsigned sum = table[front] += table[front < 3 ? front + 28 : front - 3];
    front = front == 30 ? 0 : front + 1;
    return sum;
}

void srand(unsigned seed)
{
    int word = table[0] = seed ? seed : 1;
    for (int i = 1; i < 31; i++) {
        word = 16807L * (word % 127773) - 2836L * (word / 127773);
        table[i] = word += word < 0 ? 2147483647 : 0;
    }
    front = 3;
    for (int i = 0; i < 310; i++) rand_next();
}

int rand(void)
{
    unsigned sum;
#pragma omp critical
    {
        if (front < 0) srand(1);
        sum = rand_next();
    }
    return sum >> 1;
}

void srandom(unsigned seed) { srand(seed); }

long random(void) { return rand(); }

int rand_r(unsigned *seed)
{
    unsigned a = *seed * 1103515245 + 12345, b = a * 1103515245 + 12345;
    unsigned c = *seed = b * 1103515245 + 12345;
    return (a >> 16 & 2047) << 20 ^ (b >> 16 & 1023) << 10 ^ (c >> 16 & 1023);
}

static unsigned long factor48 = 0x5DEECE66DUL, addend48 = 11;

static unsigned long rand48_next(void) { return state48 = (state48 * factor48 + addend48) << 16 >> 16; }

static unsigned long joined(const unsigned short *words)
{
    return words[0] | (unsigned long)words[1] << 16 | (unsigned long)words[2] << 32;
}

static unsigned long split(unsigned long state, unsigned short *words)
{
    words[0] = state, words[1] = state >> 16, words[2] = state >> 32;
    return state;
}

static unsigned long own48_next(unsigned short *words)
{
    return split((joined(words) * factor48 + addend48) << 16 >> 16, words);
}

void srand48(long seed)
{
    state48 = (unsigned long)(unsigned)seed << 16 | 0x330E, factor48 = 0x5DEECE66DUL, addend48 = 11;
}

unsigned short *seed48(unsigned short *words)
{
    static unsigned short old[3];
    unsigned long state = joined(words);
    split(state48, old);
    srand48(0);
    state48 = state;
    return old;
}

void lcong48(unsigned short *words) { state48 = joined(words), factor48 = joined(words + 3), addend48 = words[6]; }

double drand48(void) { return rand48_next() / 281474976710656.0; }

long lrand48(void) { return rand48_next() >> 17; }

long mrand48(void) { return (int)(rand48_next() >> 16); }

double erand48(unsigned short *words) { return own48_next(words) / 281474976710656.0; }

long nrand48(unsigned short *words) { return own48_next(words) >> 17; }

int srand48_r(long seed, struct drand48_data *data)
{
    *data = (struct drand48_data){{0x330e, seed, seed >> 16}};
    return 0;
}

int drand48_r(struct drand48_data *data, double *result) { return *result = erand48(data->__words), 0; }

int lrand48_r(struct drand48_data *data, long *result) { return *result = nrand48(data->__words), 0; }

int mrand48_r(struct drand48_data *data, long *result) { return *result = jrand48(data->__words), 0; }

long jrand48(unsigned short *words) { return (int)(own48_next(words) >> 16); }

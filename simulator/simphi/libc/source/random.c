/* The same sequences as the GNU C library's, whose rand() also takes a lock. */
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

static unsigned long rand48_next(void) { return state48 = (state48 * 0x5DEECE66DUL + 11) << 16 >> 16; }

void srand48(long seed) { state48 = (unsigned long)(unsigned)seed << 16 | 0x330E; }

double drand48(void) { return rand48_next() / 281474976710656.0; }

long lrand48(void) { return rand48_next() >> 17; }

/* What the programs that `simphi validate` builds with gcc have in common. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The compiler knows nothing of a kernel's callers, and may not drop a repeated call. */
#define KERNEL __attribute__((noinline, noipa))
#define EACH(i, n) for (int i = 0; i < (n); i++)
#define ALIGNED __attribute__((aligned(64)))

static unsigned long seed = 1;

/* A number below 2^24, in no order that a core could learn. */
static inline int toss(void) {
    seed = seed * 6364136223846793005UL + 1442695040888963407UL;
    return seed >> 40;
}

#include <stdalign.h>
#include <stdio.h>
#define MAX(a, b) ({ typeof(a) x_ = (a); __auto_type y_ = (b); x_ > y_ ? x_ : y_; })
#define NAME(x) _Generic((x), int: "int", float: "float", char *: "text", default: "other")
#define SHOW(format, arguments...) printf(format "\n", ##arguments)
#define SINGLE(x) x##f
struct point { int x, y; };
static int *table = (int[]){[1] = 5, [3 ... 4] = 7};
static void done(int *id) { printf("done %d\n", *id); }
__attribute__((constructor)) static void early(void) { puts("early"); }
static int total(int rows, int columns, int m[static rows][columns]) { return m[rows - 1][columns - 1] + sizeof m[0]; }
_Static_assert(sizeof(long) == 8, "LP64");
int main(void) {
    int id __attribute__((cleanup(done))) = 3, n = 2, m[n][n + 1], (*p)[n + 1] = m;
    p[1][2] = MAX(n++, 1);
    unsigned long word = 0xf0f000;
    SHOW("%d %s %s %s %g", total(2, 3, m), NAME(n), NAME(SINGLE(1.0)), NAME("x"), MAX(1, 2.5));
    SHOW("%d %d %d %d %d", __builtin_popcountl(word), __builtin_clzl(word), __builtin_ctz(word), __builtin_ffs(0), __builtin_parity(7));
    SHOW("%x %d %d %d %s", __builtin_bswap32(word), table[4] ?: 9, table[0] ?: 9, (&(struct point){.y = 2})->y, __func__);
    if (__builtin_expect(n > 2, 0)) SHOW("%d %zu %d", __sync_fetch_and_add(&n, 0b11), alignof(double), '\e');
    if (n) SHOW("%d", ((int *)&(struct { int a, b; }){n, 4})[1]);
    else SHOW("%zu", sizeof(union tagged { char c[9]; long l; }));
    for (struct { int i; } loop = {1}; loop.i < (enum { last = 2 })2; loop.i++) SHOW("%d", loop.i);
    SHOW("end");
}

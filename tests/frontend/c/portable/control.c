#include <stdio.h>
#define SQUARE(x) ((x) * (x))
#define NAME(x) #x
#define JOIN(a, b) a##b
#define SAY(format, ...) printf(format "\n", __VA_ARGS__)
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#if defined(SQUARE) && 2 + 3 == 5
#define LIMIT 9
#else
#error never
#endif

int calls;
int noted(int x) { calls++; return x; }
long ackermann(long m, long n) { return !m ? n + 1 : ackermann(m - 1, n ? ackermann(m, n - 1) : 1); }
old(a, b) int a; double b; { return a + b; }
const char *kind(int n) {
    switch (n % 6) {
    case 0: return "none";
    case 1: case 2: if (n > 6) break;
    case 3: { static char text[] = "few"; return text; }
    default: return "many";
    }
    return "late";
}

int main(int argc, char **argv) {
    int JOIN(to, tal) = 0, i = 0, a[20];
    do { if (++i % 2) continue; total += SQUARE(i); } while (i < LIMIT);
    SAY("%s %d %d %ld %d %d", NAME(total), total, argc, ackermann(2, 3), old(1, 2.75), later(3));
    for (i = 0; i < 9; i++) printf("%s ", kind(i));
    for (i = 0; i < 10; i++)
        for (int j = 0; j < 10; j++)
            if (i * j == 42) goto found;
    puts("missed");
found:
    printf("%d %d", i, noted(0) && noted(1) || noted(2) || noted(3));
    printf(" %d\n", calls);
    for (unsigned u = 20; u-- > 0;) a[u] = u * u % 11;
    int best = a[0], k;
    for (k = 19; k >= 0; k -= 3) best = MAX(best, a[k]);
    printf("%d %d\n", best, k);
    for (i = 0, k = 19; i < k; i++, k--) { int t = a[i]; a[i] = a[k]; a[k] = t; }
    for (unsigned char c = 250; c != 3; c++) total++;
    for (float x = 0; x < 1; x += 0.125f) total += x * 8;
    while (1) if (a[--i] == 9) break;
    printf("%d %d %d %d\n", i, k, total, (i++, i + 1));
    printf("%d %d %u %d %d %ld\n", -7 / 2, -7 % 2, -1u / 2, -8 >> 1, -1 < 1u, (long)-2.9);
    return 0;
}
int later(int x) { return x << 4; }

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
struct flags { unsigned a : 3; int b : 5; unsigned : 0; _Bool c : 1; long d : 40; enum { no, yes } e : 1; };
struct __attribute__((packed)) wire { char kind; uint32_t length; uint16_t x : 9, y : 7; double value; };
#pragma pack(push, 2)
struct two { char c; long l; };
#pragma pack(pop)
struct open { int n; _Alignas(16) float items[]; };
union bits { float real; struct { unsigned fraction : 23, exponent : 8, sign : 1; }; };
static struct flags initial = {.b = -3, .d = 1L << 35, .e = yes};
int main(void) {
    struct flags f = initial;
    f.a = 9, f.b -= 14, f.c = 4, f.d += f.a++;
    printf("%d %d %d %ld %d %zu %d\n", f.a, f.b, f.c, (long)f.d, f.e, sizeof f, f.a - 3 < 0);
    struct wire w[2] = {{'w', 70000, 300, 100, 0.5}};
    unsigned char raw[sizeof w[0]];
    w[1] = w[0];
    memcpy(raw, &w[1], sizeof raw);
    for (size_t i = 0; i < sizeof raw; i++) printf("%02x", raw[i]);
    struct open *o = malloc(sizeof *o + 3 * sizeof(float));
    o->items[2] = -6.5f;
    union bits u = {o->items[2]};
    printf("\n%zu %zu %zu %d %d\n", sizeof(struct two), offsetof(struct open, items), _Alignof(struct wire), u.sign, u.exponent);
}

#include <stdio.h>
static void duff(char *to, const char *from, int count) {
    int n = (count + 3) / 4;
    switch (count % 4) {
    case 0: do { *to++ = *from++;
    case 3:      *to++ = *from++;
    case 2:      *to++ = *from++;
    case 1:      *to++ = *from++;
            } while (--n > 0);
    }
}
static int machine(const char *code) {
    static void *steps[] = {&&add, &&twice, &&stop};
    int value = 0;
    goto *steps[*code++ - '0'];
add: value++; goto *steps[*code++ - '0'];
twice: value *= 2; goto *steps[*code++ - '0'];
stop: return value;
}
static int tangle(int n) {
    int steps = 0, i = 5;
    if (n & 1) goto inside;
again:
    for (i = 0; i < 8; i++) {
        if (i == 2) { steps += 10; if (0) { inside: steps += 100; } else continue; }
        while (steps % 3) { steps++; if (steps > 300) goto out; }
    }
    if (--n > 0) goto again;
out:
    return steps + i;
}
static int resumed(void) {
    static int state, i;
    switch (state) { case 0: for (i = 0; i < 3; i++) { state = 1; return i; case 1:; } }
    return -1;
}
int main(void) {
    char copy[12] = {0};
    duff(copy, "0123456789", 7);
    printf("%s %d %d %d\n", copy, machine("0011012"), tangle(4), tangle(9));
    for (int k = 0; k < 4; k++) printf("%d ", resumed());
    switch (7) { case 1 ... 5: puts("low"); break; case 6 ... 9: puts("high"); }
}

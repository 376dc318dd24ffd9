#include <stdio.h>
static count;
double scale();
sum(a, b) short a; { return a + b; }
double half(x) float x; { return x / 2; }
void report();
main(argc, argv) int argc; char **argv;
{
    register i;
    auto char *text = "K&R";
    for (i = 0; i < 3; i++) count += sum(i, 10);
    printf("%s %d %g %g %d\n", text, count, half(3.0f), scale(2.0, 3), later(4));
    report(strlen(text));
    return 0;
}
double scale(x, n) double x; int n; { return x * n; }
later(x) { return x * x; }
void report(int n) { printf("%d\n", n); }

#include <assert.h>
#include <ctype.h>
#include <float.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
    char text[64], *end, words[] = "one, two;three";
    printf("[%5d|%-5d|%05d|%+d|% d|%x|%#X|%#o|%c|%%|%.3d]\n", 42, 42, -42, 42, 42, 255, 255, 8, 'a', 7);
    printf("[%e|%g|%g|%G|%10.3f|%-8.2e|%#g|%.0f|%*.*f]\n", 1234.5, 1e-5, 1e5, 1e-10, M_PI, 0.5, 1.0, 2.5, 8, 2, 1.0);
    printf("[%lu|%lld|%hhd|%hu|%" PRId64 "|%.2s|%6s|%f|%f]\n", ULONG_MAX, LLONG_MIN, 200, 70000, INT64_MAX, "abc", "r", INFINITY, -0.0);
    printf("%d %s\n", snprintf(text, 5, "%d", 1234567), "cut");
    sprintf(text + strlen(text), "-%s", "tail");
    printf("%s %zu %d %d %s %s\n", text, strlen(text), strcmp("a", "b") < 0, strncmp("abc", "abd", 2), strchr(text, '-'), strstr(text, "ai"));
    strcat(strcpy(text, "ab"), "cd");
    for (char *c = text; *c; c++) *c = toupper(*c);
    for (char *word = strtok(words, ",; "); word; word = strtok(NULL, ",; ")) printf("<%s>", word);
    printf("%s %d %g %ld", text, atoi(" -12x"), atof("2.5e1"), strtol("ff!", &end, 16));
    printf(" %s %d\n", end, memcmp("abc", "abd", 3) < 0);
    int whole; double real; bool yes = 7;
    printf("%d ", sscanf("12 3.5 word", "%d %lf %s", &whole, &real, text));
    printf("%d %g %s %d %g %g\n", whole, real, text, yes, DBL_EPSILON, FLT_MAX);
    printf("%d ", rand());
    srand(7);
    for (int i = 0; i < 3; i++) printf("%d ", rand());
    srand48(3);
    printf("%.12f\n", drand48());
    printf("%.10f %.10f %.6f %g %g %g %g\n", sqrt(real), pow(real, 1.5), sinf(1), floor(-real), round(real), fmod(real, 2), fabs(-real));
    printf("%.10f %.10f %g %d %ld %d\n", exp(log(real)), atan2(1, real), fmax(NAN, real), abs(-3), lround(-real), !!isnan(sqrt(-real)));
    void *aligned;
    assert(posix_memalign(&aligned, 256, 100) == 0);
    printf("%d %d\n", (int)((uintptr_t)aligned % 256), getenv("NOT_SET") == NULL);
    FILE *file = fopen("numbers.txt", "w");
    fprintf(file, "3 4.5\nlast line\n");
    fclose(file);
    file = fopen("numbers.txt", "r");
    fscanf(file, "%d %lf\n", &whole, &real);
    printf("%d %g %s", whole, real, fgets(text, sizeof text, file));
    printf("%d %d\n", fgetc(file) == EOF, fopen("absent.txt", "r") == NULL);
    exit(0);
}

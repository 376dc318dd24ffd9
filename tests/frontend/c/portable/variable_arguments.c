#include <stdarg.h>
#include <stdio.h>
struct pair { char tag; double value; long more; };
static double mean(int n, ...) {
    va_list all, again;
    double sum = 0;
    va_start(all, n);
    va_copy(again, all);
    for (int i = 0; i < n; i++) sum += va_arg(all, double);
    sum += va_arg(again, double) * 100;
    va_end(all);
    return sum / n;
}
static void log_line(const char *format, ...) {
    char line[64];
    va_list list;
    va_start(list, format);
    vsnprintf(line, sizeof line, format, list);
    va_end(list);
    printf("[%s]\n", line);
}
static long walk(va_list *list) { struct pair p = va_arg(*list, struct pair); return p.tag + p.more; }
static long mixed(const char *kinds, ...) {
    va_list list;
    long total = 0;
    va_start(list, kinds);
    for (; *kinds; kinds++) total += *kinds == 'i' ? va_arg(list, int) : *kinds == 's' ? *va_arg(list, char *) : walk(&list);
    return total;
}
int main(void) {
    long (*pointer)(const char *, ...) = mixed;
    log_line("%g %s %c %ld %*d", mean(3, 1.0, 2.5f, 4.0), "text", 'c', -5L, 4, 7);
    printf("%ld\n", pointer("ipsi", -3, (struct pair){1, 2, 30}, "A", (char)2));
}

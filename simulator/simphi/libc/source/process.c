/* What a program's start and end need, and the small functions of stdlib.h, stdio.h and time.h. */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

long __cin[] = {1};
long __cout[] = {2};
long __cerr[] = {3};

static void (*handlers[1024])(void);
static int waiting;

int atexit(void (*handler)(void))
{
    if (waiting == 1024) return -1;
    handlers[waiting++] = handler;
    return 0;
}

void __run_at_exit(void)
{
    while (waiting) handlers[--waiting]();
}

/* An object begins with its table, which has the distance to the whole object, and a list of that
   one's classes. Each of those is a name and an offset. */
void *__dynamic_cast(void *object, const char *name)
{
    if (!object) return NULL;
    const long *table = *(const long **)object, *classes = (const long *)table[1];
    for (; name && classes[0]; classes += 2)
        if ((const char *)classes[0] == name) return (char *)object + table[0] + classes[1];
    return name ? NULL : (char *)object + table[0];
}

struct __div div(int a, int b) { return (div_t){a / b, a % b}; }

struct __ldiv ldiv(long a, long b) { return (ldiv_t){a / b, a % b}; }

struct __ldiv lldiv(long a, long b) { return ldiv(a, b); }

int ffs(int word) { return __builtin_ffs(word); }

int fgetpos(FILE *file, long *place) { return (*place = ftell(file)) < 0; }

int fsetpos(FILE *file, const long *place) { return fseek(file, *place, SEEK_SET); }

char *ctime_r(const long *seconds, char *text) { return strcpy(text, ctime(seconds)); }

char *asctime_r(const struct tm *date, char *text) { return strcpy(text, asctime(date)); }

/* The zone is always UTC. */
void tzset(void) {}

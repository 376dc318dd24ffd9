/* What Fortran's strings, random numbers and command arguments need. A string is a pointer and a
   length, and blanks fill it to the end. */
#include <hbwmalloc.h>
#include <stdio.h>

void __fortran_copy(char *to, long room, const char *from, long length)
{
    memmove(to, from, length < room ? length : room);
    if (length < room) memset(to + length, ' ', room - length);
}

long __fortran_compare(const unsigned char *a, long a_length, const unsigned char *b, long b_length)
{
    for (long k = 0; k < a_length || k < b_length; k++) {
        int left = k < a_length ? a[k] : ' ', right = k < b_length ? b[k] : ' ';
        if (left != right) return left - right;
    }
    return 0;
}

long __fortran_len_trim(const char *text, long length)
{
    while (length > 0 && text[length - 1] == ' ') length--;
    return length;
}

void __fortran_adjustl(char *to, long room, const char *text, long length)
{
    long blanks = 0;
    while (blanks < length && text[blanks] == ' ') blanks++;
    __fortran_copy(to, room, text + blanks, length - blanks);
}

void __fortran_adjustr(char *to, long room, const char *text, long length)
{
    long kept = __fortran_len_trim(text, length);
    memset(to, ' ', room - kept);
    memcpy(to + room - kept, text, kept);
}

void __fortran_repeat(char *to, long room, const char *text, long length)
{
    for (long k = 0; k < room; k++) to[k] = text[k % length];
}

long __fortran_index(const char *text, long length, const char *part, long size, long back)
{
    for (long k = 0; k + size <= length; k++) {
        long start = back ? length - size - k : k;
        if (!__fortran_compare(text + start, size, part, size)) return start + 1;
    }
    return 0;
}

static long search(const char *text, long length, const char *set, long size, long back, int wanted)
{
    for (long k = 0; k < length; k++) {
        long place = back ? length - 1 - k : k, is_member = 0;
        for (long m = 0; m < size; m++) is_member |= set[m] == text[place];
        if (is_member == wanted) return place + 1;
    }
    return 0;
}

long __fortran_scan(const char *text, long length, const char *set, long size, long back)
{
    return search(text, length, set, size, back, 1);
}

long __fortran_verify(const char *text, long length, const char *set, long size, long back)
{
    return search(text, length, set, size, back, 0);
}

void __fortran_complain(const char *text, long length) { fprintf(stderr, "%.*s\n", (int)length, text); }

int __fortran_exponent(double x)
{
    int power;
    frexp(x, &power);
    return power;
}

void *__fortran_fast_memalign(long boundary, long size)
{
    void *block;
    return hbw_posix_memalign(&block, boundary, size) ? 0 : block;
}

void __fortran_time_of_day(char *text, long length, int *values)
{
    long now = omp_get_wtime() * 1000;
    int own[] = {1970, 1, 1, 0, now / 3600000 % 24, now / 60000 % 60, now / 1000 % 60, now % 1000};
    char clock[16];
    sprintf(clock, "%02d%02d%02d.%03d", own[4], own[5], own[6], own[7]);
    memcpy(text, clock, length);
    memcpy(values, own, sizeof own);
}

/* The generator is SplitMix64 (Steele, Lea and Flood, 2014). As ifort's does, it takes a lock. */
static unsigned long seed;

double __fortran_random(long digits)
{
    unsigned long bits;
#pragma omp critical
    bits = seed += 0x9E3779B97F4A7C15;
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB;
    return (double)((bits ^ bits >> 31) >> (64 - digits)) / (1L << digits);
}

void __fortran_put_seed(long word, long value)
{
#pragma omp critical
    seed = word ? (unsigned)seed | (unsigned long)value << 32 : (unsigned)value;
}

long __fortran_get_seed(long word) { return (int)(seed >> 32 * word); }

/* These fill a string, and give the whole length of its value, or -1 if there is none. */
static int argument_count;
static char **arguments;

static long give(char *to, long room, const char *value)
{
    long length = value ? strlen(value) : 0;
    __fortran_copy(to, room, value ? value : "", length);
    return value ? length : -1;
}

void __fortran_start(long count, char **given) { argument_count = count, arguments = given; }

long __fortran_argument_count(void) { return argument_count - 1; }

long __fortran_argument(long number, char *to, long room)
{
    return give(to, room, number >= 0 && number < argument_count ? arguments[number] : 0);
}

long __fortran_command(char *to, long room)
{
    long used = 0;
    for (int k = 0; k < argument_count; k++)
        used += 1 + give(used < room ? to + used : to, used < room ? room - used : 0, arguments[k]);
    return used - 1;
}

long __fortran_environment(const char *name, long length, char *to, long room)
{
    char key[length + 1];
    memcpy(key, name, length);
    key[__fortran_len_trim(name, length)] = 0;
    return give(to, room, getenv(key));
}

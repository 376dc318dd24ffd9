/* Whole words first, so that these move data at the pace of a tuned library. */
typedef unsigned long __attribute__((may_alias)) word;

void *memcpy(void *target, const void *source, size_t size)
{
    word *restrict to = target;
    const word *restrict from = source;
    for (size_t i = 0; i < size / 8; i++) to[i] = from[i];
#pragma novector
    for (size_t i = size / 8 * 8; i < size; i++) ((char *)to)[i] = ((const char *)from)[i];
    return target;
}

void *memset(void *target, int value, size_t size)
{
    word pattern = (unsigned char)value * 0x0101010101010101UL;
    for (size_t i = 0; i < size / 8; i++) ((word *)target)[i] = pattern;
#pragma novector
    for (size_t i = size / 8 * 8; i < size; i++) ((char *)target)[i] = value;
    return target;
}

void bzero(void *target, size_t size) { memset(target, 0, size); }

void *memmove(void *target, const void *source, size_t size)
{
    char *to = target;
    const char *from = source;
    if (to + size <= from || from + size <= to) return memcpy(target, source, size);
    if (to < from)
        for (long i = 0; i < (long)size; i++) to[i] = from[i];
    else
        for (long i = size - 1; i >= 0; i--) to[i] = from[i];
    return target;
}

int memcmp(const void *left, const void *right, size_t size)
{
    const unsigned char *a = left, *b = right;
    for (size_t i = 0; i < size; i++)
        if (a[i] != b[i]) return a[i] - b[i];
    return 0;
}

void *memchr(const void *source, int value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        if (((const char *)source)[i] == (char)value) return (char *)source + i;
    return NULL;
}

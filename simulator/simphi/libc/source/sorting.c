typedef int (*comparison)(const void *, const void *);

static void qsort_copy(char *to, const char *from, size_t size)
{
#pragma novector
    for (size_t i = 0; i < size; i++) to[i] = from[i];
}

/* A merge sort, which keeps equal items in order as the GNU C library's does. */
static void qsort_merge(char *items, size_t count, size_t size, comparison compare, char *spare)
{
    if (count < 2) return;
    char *left = items, *middle = items + count / 2 * size, *right = middle, *out = spare;
    qsort_merge(items, count / 2, size, compare, spare);
    qsort_merge(middle, count - count / 2, size, compare, spare);
    for (; left < middle; out += size) {
        int from_left = right == items + count * size || compare(left, right) <= 0;
        qsort_copy(out, from_left ? left : right, size);
        if (from_left) left += size; else right += size;
    }
    qsort_copy(items, spare, out - spare);
}

void qsort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *))
{
    char on_stack[1024]; // as in glibc, a short sort allocates nothing
    char *spare = count * size <= sizeof on_stack ? on_stack : malloc(count * size);
    qsort_merge(items, count, size, compare, spare);
    if (spare != on_stack) free(spare);
}

void *bsearch(const void *key, const void *items, size_t count, size_t size,
              int (*compare)(const void *, const void *))
{
    for (size_t low = 0; low < count;) {
        size_t middle = (low + count) / 2;
        int order = compare(key, (char *)items + middle * size);
        if (!order) return (char *)items + middle * size;
        if (order < 0) count = middle; else low = middle + 1;
    }
    return NULL;
}

size_t strlen(const char *string)
{
    size_t n = 0;
    while (string[n]) n++;
    return n;
}

size_t strnlen(const char *string, size_t most)
{
    size_t n = 0;
    while (n < most && string[n]) n++;
    return n;
}

char *strcpy(char *target, const char *source)
{
    for (size_t i = 0; (target[i] = source[i]); i++) continue;
    return target;
}

char *strncpy(char *target, const char *source, size_t size)
{
    char last = 1;
    for (size_t i = 0; i < size; i++) target[i] = last = last ? source[i] : 0;
    return target;
}

char *strcat(char *target, const char *source)
{
    strcpy(target + strlen(target), source);
    return target;
}

char *strncat(char *target, const char *source, size_t most)
{
    size_t n = strnlen(source, most);
    strncpy(target + strlen(target), source, n + 1 - (n == most))[n] = 0;
    return target;
}

char *strdup(const char *string) { return strcpy(malloc(strlen(string) + 1), string); }

int strncmp(const char *left, const char *right, size_t most)
{
    for (size_t i = 0; i < most; i++)
        if (left[i] != right[i] || !left[i]) return (unsigned char)left[i] - (unsigned char)right[i];
    return 0;
}

int strcmp(const char *left, const char *right) { return strncmp(left, right, -1); }

int strcasecmp(const char *left, const char *right)
{
    while (*left && tolower(*left) == tolower(*right)) left++, right++;
    return tolower(*left) - tolower(*right);
}

char *strchr(const char *string, int character)
{
    for (; *string != (char)character; string++)
        if (!*string) return NULL;
    return (char *)string;
}

char *strrchr(const char *string, int character)
{
    for (long i = strlen(string); i >= 0; i--)
        if (string[i] == (char)character) return (char *)string + i;
    return NULL;
}

char *strstr(const char *string, const char *part)
{
    for (size_t n = strlen(part); strncmp(string, part, n); string++)
        if (!*string) return NULL;
    return (char *)string;
}

size_t strspn(const char *string, const char *set)
{
    size_t n = 0;
    while (string[n] && strchr(set, string[n])) n++;
    return n;
}

size_t strcspn(const char *string, const char *set)
{
    size_t n = 0;
    while (!strchr(set, string[n])) n++;
    return n;
}

char *strpbrk(const char *string, const char *set)
{
    string += strcspn(string, set);
    return *string ? (char *)string : NULL;
}

char *strtok_r(char *string, const char *separators, char **rest)
{
    if (!string && !(string = *rest)) return NULL;
    string += strspn(string, separators);
    if ((*rest = strpbrk(string, separators))) *(*rest)++ = 0;
    return *string ? string : NULL;
}

char *strtok(char *string, const char *separators)
{
    static char *rest;
    return strtok_r(string, separators, &rest);
}

char *strsep(char **rest, const char *separators)
{
    char *start = *rest;
    if (start && (*rest = strpbrk(start, separators))) *(*rest)++ = 0;
    return start;
}

char *strndup(const char *string, size_t most)
{
    size_t n = strnlen(string, most);
    char *copy = strncpy(malloc(n + 1), string, n);
    copy[n] = 0;
    return copy;
}

char *stpcpy(char *target, const char *source) { return strcpy(target, source) + strlen(source); }

int strcoll(const char *left, const char *right) { return strcmp(left, right); }

int strncasecmp(const char *left, const char *right, size_t most)
{
    for (size_t i = 0; i < most; i++)
        if (tolower(left[i]) != tolower(right[i]) || !left[i]) return tolower(left[i]) - tolower(right[i]);
    return 0;
}

char *basename(const char *path)
{
    char *slash = strrchr(path, '/');
    return slash ? slash + 1 : (char *)path;
}

size_t wcslen(const int *string)
{
    size_t n = 0;
    while (string[n]) n++;
    return n;
}

#pragma once
#include <stdlib.h>
typedef struct memkind *memkind_t;
enum { MEMKIND_SUCCESS, MEMKIND_ERROR_UNAVAILABLE = -1 };

/* A kind is 1, plus 2 for MCDRAM, 4 if other memory will do, and 8 for large pages. */
#define MEMKIND_DEFAULT ((memkind_t)1)
#define MEMKIND_HUGETLB ((memkind_t)9)
#define MEMKIND_HBW ((memkind_t)3)
#define MEMKIND_HBW_ALL MEMKIND_HBW
#define MEMKIND_HBW_INTERLEAVE MEMKIND_HBW
#define MEMKIND_HBW_PREFERRED ((memkind_t)7)
#define MEMKIND_HBW_HUGETLB ((memkind_t)11)
#define MEMKIND_HBW_PREFERRED_HUGETLB ((memkind_t)15)

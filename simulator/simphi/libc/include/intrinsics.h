/* Programs often include these headers for _mm_malloc, _mm_prefetch or __rdtsc alone. */
#pragma once
#include <stdlib.h>
#define _MM_HINT_NTA 0
#define _MM_HINT_T2 1
#define _MM_HINT_T1 2
#define _MM_HINT_T0 3
#define __vectors(bits) \
    typedef float __m##bits __attribute__((vector_size(bits / 8))); \
    typedef double __m##bits##d __attribute__((vector_size(bits / 8))); \
    typedef long long __m##bits##i __attribute__((vector_size(bits / 8)));
__vectors(128) __vectors(256) __vectors(512)
typedef unsigned char __mmask8;
typedef unsigned short __mmask16;

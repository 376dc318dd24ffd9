#pragma once
#include <sys/types.h>
#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
struct drand48_data { unsigned short __words[3]; };
#define RAND_MAX 2147483647
typedef struct __div { int quot, rem; } div_t;
typedef struct __ldiv { long quot, rem; } ldiv_t, lldiv_t;
#ifndef __cplusplus
typedef int wchar_t;
#endif

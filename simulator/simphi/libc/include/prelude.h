/* Comes before every source file. */
#define __STDC__ 1
#define __STDC_VERSION__ 199901L
#define __GNUC__ 4
#define __INTEL_COMPILER 1600
#define __INTEL_OFFLOAD 1
#define __cilk 200
#define _OPENMP 201511
#define __linux__ 1
#define __x86_64__ 1
#define NULL ((void *)0)
typedef unsigned long size_t;
typedef long ptrdiff_t;
#ifdef __cplusplus
#include <stdbool.h>
#define nullptr NULL
#endif

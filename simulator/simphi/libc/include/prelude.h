/* Comes before every source file. */
#ifndef __WITHOUT_OFFLOAD
#define __INTEL_OFFLOAD 1
#endif
#ifndef __WITHOUT_OPENMP
#define _OPENMP 201511
#endif
#define __cilk 200
#define __int64 long long
#define __forceinline inline
#ifdef __cplusplus
#define NULL __null
#define _GNU_SOURCE 1
namespace std { typedef unsigned long size_t; typedef long ptrdiff_t; typedef decltype(nullptr) nullptr_t; }

/* A call of one of these uses the members that the clause of its name needs. */
#define __for_objects(name, uses) \
    void name(...); \
    template <class G, class T = __remove_cv(__remove_all_extents(G))> void name(G &given) \
    { if constexpr (__is_class(T)) { T &x = *(T *)&given; uses; } }
__for_objects(__private, T own)
__for_objects(__reduction, T own)
__for_objects(__copyin, x = x)
__for_objects(__copyprivate, x = x)
__for_objects(__firstprivate, T own(x))
__for_objects(__lastprivate, x = x; if constexpr (__is_constructible(T)) T own)
#else
#define NULL ((void *)0)
#endif
typedef unsigned long size_t;
typedef long ptrdiff_t;
long __marker(long, ...);
extern void *__omp_out, *__omp_in; /* the operands of a declared reduction */

#define __builtin_offsetof(type, member) ((size_t)&((type *)0)->member)
#define offsetof(type, member) __builtin_offsetof(type, member)

/* Variable arguments lie in a row of 8-byte slots. */
#define __slots(type) ((sizeof(type) + 7) / 8 * 8)
#define __builtin_va_list char *
#define __builtin_va_start(list, last) ((void)((list) = __variable_arguments()))
#define __builtin_va_arg(list, type) (*(__typeof__(type) *)(((list) += __slots(type)) - __slots(type)))
#define __builtin_va_copy(to, from) ((void)((to) = (from)))
#define __builtin_va_end(list) ((void)0)

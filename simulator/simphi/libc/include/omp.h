#pragma once
typedef int omp_lock_t, omp_nest_lock_t;

! The constants of OpenMP. Its routines are known without being declared.
module omp_lib
  integer, parameter :: openmp_version = 201511, omp_integer_kind = 4, omp_logical_kind = 4
  integer, parameter :: omp_lock_kind = 8, omp_nest_lock_kind = 8, omp_lock_hint_kind = 4
  integer, parameter :: omp_sched_kind = 4, omp_proc_bind_kind = 4
  integer, parameter :: kmp_affinity_mask_kind = 8, kmp_size_t_kind = 8, kmp_pointer_kind = 8
  integer, parameter :: omp_sched_static = 1, omp_sched_dynamic = 2, omp_sched_guided = 3, omp_sched_auto = 4
  integer, parameter :: omp_proc_bind_false = 0, omp_proc_bind_true = 1, omp_proc_bind_master = 2
  integer, parameter :: omp_proc_bind_close = 3, omp_proc_bind_spread = 4
  integer, parameter :: omp_lock_hint_none = 0, omp_lock_hint_uncontended = 1, omp_lock_hint_contended = 2
  integer, parameter :: omp_lock_hint_nonspeculative = 4, omp_lock_hint_speculative = 8
end module

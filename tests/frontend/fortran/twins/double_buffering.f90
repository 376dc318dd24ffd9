module working
contains
  !dir$ attributes offload:mic :: work
  real(8) function work(x)
    real, intent(in) :: x(:)
    work = 0
    !$omp parallel do reduction(+:work)
    do i = 1, size(x)
      work = work + sqrt(x(i) + 2)
    end do
  end function
end module

program main
  use omp_lib
  use working
  integer, parameter :: n = 200000, blocks = 6
  real, allocatable :: values(:, :), even(:), odd(:)
  real(8) :: begun, total
  allocate (values(n, blocks), even(n), odd(n))
  values = 2
  !dir$ omp offload target(mic:0) nocopy(even, odd : alloc_if(.true.) free_if(.false.))
  !$omp parallel
  !$omp end parallel
  total = 0
  begun = omp_get_wtime()
  !dir$ offload_transfer target(mic:0) signal(1) &
  !dir$ in(values(:, 1) : into(odd) alloc_if(.false.) free_if(.false.))
  do k = 1, blocks, 2
    !dir$ offload_transfer target(mic:0) signal(2) &
    !dir$ in(values(:, k + 1) : into(even) alloc_if(.false.) free_if(.false.))
    !dir$ offload target(mic:0) wait(1) nocopy(odd)
    total = total + work(odd)
    if (k + 2 <= blocks) then
      !dir$ offload_transfer target(mic:0) signal(1) &
      !dir$ in(values(:, k + 2) : into(odd) alloc_if(.false.) free_if(.false.))
    end if
    !dir$ offload target(mic:0) wait(2) nocopy(even)
    total = total + work(even)
  end do
  print '(f12.3, f8.2)', 1d6 * (omp_get_wtime() - begun), total / n
  !dir$ offload_transfer target(mic:0) nocopy(even, odd : alloc_if(.false.) free_if(.true.))
end program

! A module's array stays on the card while three offloads work on it. Try params.n.
module field
  implicit none
  integer, parameter :: n = 2000000
  !dir$ attributes offload:mic :: u
  real, allocatable :: u(:)
contains
  !dir$ attributes offload:mic :: damp
  subroutine damp(factor)
    real, intent(in) :: factor
    !$omp parallel workshare
    u = factor * u + 1
    !$omp end parallel workshare
  end subroutine
end module

program fortran_offload
  use field
  implicit none
  real(8) :: total
  integer :: i, step

  allocate (u(n))
  u = 10
  !dir$ offload_transfer target(mic:0) in(u : free_if(.false.))
  do step = 1, 3
    !dir$ offload target(mic:0) nocopy(u)
    call damp(0.5)
  end do

  total = 0
  !dir$ omp offload target(mic:0) nocopy(u : free_if(.true.))
  !$omp parallel do reduction(+:total)
  do i = 1, n
    total = total + u(i)
  end do
  print '(a, f6.3)', 'mean = ', total / n
end program

subroutine triad(n, a, b, c, s)
  integer :: n, i
  real(8) :: a(n), b(n), c(n), s
  !$omp parallel do
  do i = 1, n
    a(i) = b(i) + s * c(i)
  end do
end subroutine

program main
  use omp_lib
  integer, parameter :: n = 200000
  real(8), allocatable :: a(:), b(:), c(:)
  real(8) :: begun
  allocate (a(n), b(n), c(n))
  b = 1
  c = 2
  do k = 0, 3
    if (k == 1) begun = omp_get_wtime()
    call triad(n, a, b, c, 3d0)
  end do
  print '(f12.3, f8.2)', 1d6 * (omp_get_wtime() - begun), a(n)
end program

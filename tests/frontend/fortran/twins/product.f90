subroutine multiply(n, c, a, b)
  real(8) :: c(n, n), a(n, n), b(n, n)
  !$omp parallel do
  do j = 1, n
    do k = 1, n
      do i = 1, n
        c(i, j) = c(i, j) + a(i, k) * b(k, j)
      end do
    end do
  end do
end subroutine

program main
  use omp_lib
  integer, parameter :: n = 120
  real(8), allocatable :: a(:, :), b(:, :), c(:, :)
  real(8) :: begun
  allocate (a(n, n), b(n, n), c(n, n))
  a = 1
  b = 0.5d0
  c = 0
  do k = 0, 1
    if (k == 1) begun = omp_get_wtime()
    call multiply(n, c, a, b)
  end do
  print '(f12.3, f8.2)', 1d6 * (omp_get_wtime() - begun), c(n, n)
end program

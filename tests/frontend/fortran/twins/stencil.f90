module relaxing
contains
  subroutine relax(v, u)
    real, intent(out) :: v(:, :)
    real, intent(in) :: u(:, :)
    !$omp parallel do
    do j = 2, size(u, 2) - 1
      do i = 2, size(u, 1) - 1
        v(i, j) = 0.25 * (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1))
      end do
    end do
  end subroutine
end module

program main
  use omp_lib
  use relaxing
  integer, parameter :: n = 600
  real, allocatable :: u(:, :), v(:, :)
  real(8) :: begun
  allocate (u(n, n), v(n, n))
  u = 2
  do k = 0, 3
    if (k == 1) begun = omp_get_wtime()
    call relax(v, u)
  end do
  print '(f12.3, f8.2)', 1d6 * (omp_get_wtime() - begun), v(2, 2)
end program

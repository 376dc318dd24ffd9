! Columns are contiguous, so the inner loop should take the first subscript. Try params.by_rows=0.
program fortran_columns
  use omp_lib
  implicit none
  integer, parameter :: n = 1500, by_rows = 1
  real(8), allocatable :: a(:, :), b(:, :)
  real(8) :: begun
  integer :: i, j

  allocate (a(n, n), b(n, n))
  !$omp parallel workshare
  a = 1
  b = 2
  !$omp end parallel workshare

  begun = omp_get_wtime()
  if (by_rows == 1) then
    !$omp parallel do
    do i = 1, n
      do j = 1, n
        a(i, j) = a(i, j) + 3 * b(i, j)
      end do
    end do
  else
    !$omp parallel do
    do j = 1, n
      do i = 1, n
        a(i, j) = a(i, j) + 3 * b(i, j)
      end do
    end do
  end if
  print '(a, f4.1, a, f7.3, a)', 'a = ', a(n, n), ' after', 1d3 * (omp_get_wtime() - begun), ' ms'
end program

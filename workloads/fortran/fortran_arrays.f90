! Array statements: a shift needs no temporary array, but a stencil in place does.
program fortran_arrays
  implicit none
  integer, parameter :: n = 100000
  real :: u(0:n + 1), v(0:n + 1)
  integer :: i

  u = [(mod(i, 8), i = 0, n + 1)]
  v = u
  u(1:n) = u(2:n + 1)                      ! runs forwards
  u(1:n) = u(0:n - 1)                      ! runs backwards
  v(1:n) = (u(0:n - 1) + u(2:n + 1)) / 2   ! into another array
  u(1:n) = (u(0:n - 1) + u(2:n + 1)) / 2   ! in place, so through a temporary
  where (u > 5) u = 5
  print '(a, f6.3, a, i0)', 'mean = ', sum(real(u, 8)) / size(u), ', changed = ', count(u /= v)
end program

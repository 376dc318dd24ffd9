! Array statements shared among threads, and module and common data private to each.
module stream
  implicit none
  integer :: state = 1, multiplier = 0
  real(8), allocatable :: buffer(:)
  !$omp threadprivate(state, multiplier, buffer)
contains
  subroutine refill
    integer :: k
    do k = 1, size(buffer)
      state = mod(state*multiplier + 11, 4096)
      buffer(k) = state/64d0
    end do
  end subroutine
end module

program omp_workshare_threadprivate
  use stream
  implicit none
  integer, parameter :: n = 6
  real(8) :: u(n, n), v(n, n), change, diagonal(n)
  integer :: i, j, sweep, done, columns, hot
  common /progress/ done
  !$omp threadprivate(/progress/)
  multiplier = 77
  done = 0
  columns = 0
  !$omp parallel copyin(multiplier, /progress/) reduction(+:columns)
  allocate (buffer(n))
  !$omp do
  do j = 1, n
    state = 100*j
    call refill
    u(:, j) = buffer
    done = done + 1
  end do
  !$omp end do
  columns = columns + done
  deallocate (buffer)
  !$omp end parallel
  print *, columns, multiplier
  v = u
  do sweep = 1, 4
    !$omp parallel workshare
    v(2:n-1, 2:n-1) = (u(:n-2, 2:n-1) + u(3:, 2:n-1) + u(2:n-1, :n-2) + u(2:n-1, 3:))/4
    change = maxval(abs(v - u))
    u = v
    !$omp end parallel workshare
    print '(i2,f10.4)', sweep, change
  end do
  !$omp parallel
  !$omp workshare
  hot = count(u > 32)
  where (u > 32) u = 64 - u
  forall (i = 1:n) diagonal(i) = u(i, i)
  u(2:, :) = u(:n - 1, :)
  !$omp end workshare
  !$omp end parallel
  print '(6f10.4)', u, diagonal
  print *, hot
end program

! Each thread sorts columns in work arrays of its own; an orphaned loop shares the rows.
program omp_private_arrays
  implicit none
  integer, parameter :: m = 7, n = 10
  type span
    integer :: low, high
  end type
  integer :: a(m, n), work(m), weights(m), median(n), score(n), i, j, k
  integer, allocatable :: gaps(:)
  type(span) :: s
  a = reshape([(mod(i*i*13 + i, 47), i = 1, m*n)], [m, n])
  weights = [(i, i = 1, m)]
  !$omp parallel default(shared) private(work, gaps, s, k) firstprivate(weights)
  allocate (gaps(m - 1))
  weights = weights - 4
  !$omp do schedule(guided)
  do j = 1, n
    work = a(:, j)
    do i = 1, m - 1
      k = i - 1 + minloc(work(i:), 1)
      if (k /= i) work([i, k]) = work([k, i])
    end do
    gaps(:) = work(2:) - work(:m - 1)
    s = span(work(1), work(m))
    median(j) = work((m + 1)/2)
    score(j) = dot_product(weights, work) + maxval(gaps)*(s%high - s%low)
  end do
  !$omp end do
  deallocate (gaps)
  call accumulate(a)
  !$omp end parallel
  print '(10i6)', median, score, transpose(a)
  print *, weights
  !$omp parallel do ordered schedule(dynamic) private(k) if (n > 4) num_threads(3)
  do j = 1, n, 3
    k = sum(a(:, j))
    !$omp ordered
    print *, j, k
    !$omp end ordered
  end do
contains
  subroutine accumulate(b)
    integer, intent(inout) :: b(:, :)
    integer :: row, column, line(size(b, 2))
    !$omp do
    do row = 1, size(b, 1)
      line = b(row, :)
      do column = 2, size(line)
        line(column) = line(column) + line(column - 1)
      end do
      b(row, :) = line
    end do
    !$omp end do nowait
  end subroutine
end program

! Tasks: a recursive merge sort, binomial numbers, a chain of dependences and a taskloop.
module tasks
  implicit none
contains
  recursive subroutine sort(a, lo, hi)
    integer, intent(inout) :: a(*)
    integer, intent(in) :: lo, hi
    integer :: left(lo:(lo + hi)/2), mid, i, j
    if (lo >= hi) return
    mid = (lo + hi)/2
    !$omp task shared(a) if (hi - lo > 8)
    call sort(a, lo, mid)
    !$omp end task
    !$omp task shared(a) final(hi - lo < 4)
    call sort(a, mid + 1, hi)
    !$omp end task
    !$omp taskwait
    left = a(lo:mid)
    j = mid + 1
    do i = lo, mid
      do while (j <= hi)
        if (a(j) >= left(i)) exit
        a(i + j - mid - 1) = a(j)
        j = j + 1
      end do
      a(i + j - mid - 1) = left(i)
    end do
  end subroutine

  recursive function choose(n, k) result(ways)
    integer, value :: n, k
    integer :: ways, with, without
    ways = 1
    if (k == 0 .or. k == n) return
    !$omp task shared(with)
    with = choose(n - 1, k - 1)
    !$omp end task
    without = choose(n - 1, k)
    !$omp taskwait
    ways = with + without
  end function
end module

program omp_tasks
  use tasks
  implicit none
  integer :: keys(36), row(0:7), squares(12), i, x, y, z
  keys = [(mod(i*i*29 + 5*i, 97), i = 1, 36)]
  !$omp parallel
  !$omp single
  call sort(keys, 1, size(keys))
  !$omp taskgroup
  do i = 0, 7
    !$omp task firstprivate(i)
    row(i) = choose(7, i)
    !$omp end task
  end do
  !$omp end taskgroup
  !$omp task depend(out: x)
  x = sum(row)
  !$omp end task
  !$omp task depend(in: x) depend(out: y)
  y = x + keys(36)
  !$omp end task
  !$omp task depend(in: x, y)
  z = x*y
  !$omp end task
  !$omp taskloop grainsize(3)
  do i = 1, 12
    squares(i) = keys(3*i)**2
  end do
  !$omp end single
  !$omp end parallel
  print '(12i5)', keys, squares, row
  print *, x, y, z
end program

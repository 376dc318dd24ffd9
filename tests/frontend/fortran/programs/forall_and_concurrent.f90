! Forall, which reads everything before it writes, and do concurrent.
program forall_and_concurrent
  implicit none
  integer, parameter :: n = 5
  integer :: a(n, n), v(0:9), i, j, k
  real(8) :: h(n, n), scale(n), t
  i = -1
  forall (i = 1:n, j = 1:n) a(i, j) = 10*i + j
  forall (i = 1:n, j = 1:n, i /= j) a(i, j) = a(j, i)
  print '(5i5)', a, i
  forall (i = 0:9) v(i) = i*i
  forall (i = 1:8) v(i) = v(i - 1) + v(i + 1)
  print '(10i5)', v
  forall (i = 9:1:-2, v(i) > 10) v(i) = v(9 - i)
  print '(10i5)', v
  rows: forall (i = 2:n)
    a(i, 1) = a(i - 1, 1) + 100
    a(i, n) = a(i - 1, 1)
    forall (j = 2:i - 1) a(i, j) = -a(j, i)
    where (a(i, :) > 200) a(i, :) = a(i, :) - 200
  end forall rows
  print '(5i5)', a
  forall (i = 1:n) a(i, :) = cshift(a(n + 1 - i, :), i)
  forall (i = 1:n) v(mod(3*i, 10)) = sum(a(:i, i))
  print '(5i5)', a, v
  do concurrent (i = 1:n, j = 1:n)
    h(i, j) = hilbert(i, j)
  end do
  do concurrent (k = 1:n)
    t = sqrt(h(k, k))
    scale(k) = 1/t
  end do
  do concurrent (j = 1:n:2, i = 1:n, i >= j)
    if (i == j) cycle
    h(i, j) = h(i, j)*scale(i)*scale(j)
  end do
  print '(5f9.4)', h
contains
  pure real(8) function hilbert(row, column)
    integer, intent(in) :: row, column
    hilbert = 1d0/(row + column - 1)
  end function
end program

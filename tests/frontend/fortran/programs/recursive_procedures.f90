! Recursion: quicksort on sections, determinants by minors, a mutual pair, the towers.
module recursions
  implicit none
contains
  recursive subroutine quicksort(a)
    integer, intent(inout) :: a(:)
    integer :: i, last
    if (size(a) < 2) return
    last = 1
    do i = 2, size(a)
      if (a(i) >= a(1)) cycle
      last = last + 1
      if (i /= last) a([i, last]) = a([last, i])
    end do
    a(:last) = cshift(a(:last), 1)
    call quicksort(a(:last - 1))
    call quicksort(a(last + 1:))
  end subroutine quicksort

  recursive function det(a) result(d)
    integer, intent(in) :: a(:, :)
    integer :: d, j, minor(size(a, 1) - 1, size(a, 2) - 1)
    d = a(1, 1)
    if (size(a) == 1) return
    d = 0
    do j = 1, size(a, 2)
      minor(:, :j - 1) = a(2:, :j - 1)
      minor(:, j:) = a(2:, j + 1:)
      d = d + (-1)**(j + 1)*a(1, j)*det(minor)
    end do
  end function det

  recursive integer function up(n) result(steps)
    integer, intent(in) :: n
    steps = 0
    if (n > 1) steps = 1 + down(3*n + 1)
  end function up

  recursive integer function down(n) result(steps)
    integer, intent(in) :: n
    if (mod(n, 2) == 1) then
      steps = up(n)
    else
      steps = 1 + down(n/2)
    end if
  end function down
end module recursions

program recursive_procedures
  use recursions
  implicit none
  integer :: i, keys(15), m(5, 5), moves
  keys = (/ (mod(i*i*7, 31), i = 1, 15) /)
  call quicksort(keys(15:1:-2))
  print '(15i4)', keys
  call quicksort(keys)
  print '(15i4)', keys
  m = reshape((/ (mod(i**3, 11) - 4, i = 1, 25) /), shape(m))
  print *, (det(m(:i, :i)), i = 1, 5)
  print *, (down(i), i = 5, 9)
  moves = 0
  call towers(3, 'A', 'C', 'B', moves)
end program recursive_procedures

recursive subroutine towers(n, from, to, spare, moves)
  integer n, moves
  character from, to, spare
  if (n == 0) return
  call towers(n - 1, from, spare, to, moves)
  moves = moves + 1
  print '(i2,": disc ",i0,1x,a," -> ",a)', moves, n, from, to
  call towers(n - 1, spare, to, from, moves)
end subroutine towers

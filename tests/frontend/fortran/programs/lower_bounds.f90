! How bounds pass, or do not pass, to explicit, automatic and assumed-shape arrays.
module bounds_demo
  implicit none
contains
  subroutine plain(a)
    integer, intent(in) :: a(:, :)
    print *, lbound(a), ubound(a), a(1, 1)
  end subroutine
  subroutine shifted(a, first)
    integer, intent(in) :: first
    integer, intent(inout) :: a(first:, 0:)
    integer :: work(first - 1:first + size(a, 1)), i
    work = 0
    work(first:ubound(a, 1)) = a(:, 0)
    do i = first, ubound(a, 1)
      a(i, 0) = work(i + 1) - work(i - 1) + i
    end do
    print *, lbound(work), ubound(work), shape(a)
  end subroutine
  subroutine explicit(m, n, a)
    integer :: m, n
    integer :: a(-m:m, n:*)
    m = m + 10
    print *, lbound(a), ubound(a, 1), size(a, 1), a(0, n), a(:, n + 1)
  end subroutine
  subroutine kept(a)
    integer, allocatable, intent(in) :: a(:, :)
    print *, lbound(a), ubound(a), a(lbound(a, 1), ubound(a, 2))
  end subroutine
end module

program lower_bounds
  use bounds_demo
  implicit none
  integer :: grid(-2:2, 3:6), i, j, m, none(5:4)
  integer, allocatable :: heap(:, :)
  real(8) :: cube(0:1, -1:1, 10:11)
  do j = 3, 6
    do i = -2, 2
      grid(i, j) = 10*j + i
    end do
  end do
  call plain(grid)
  call plain(grid(0:, 4::2))
  call shifted(grid, -7)
  call shifted(grid(2:-2:-2, 5:), 4)
  print '(5i5)', grid
  m = 1
  call explicit(m, 7, grid)
  allocate (heap(-3:-1, 0:1))
  heap(:, :) = grid(-1:1, 3:4)
  call kept(heap)
  call plain(heap + 1)
  print *, m, lbound(grid(:, 4)), lbound((grid)), ubound(grid(::2, :), dim=1)
  print *, size(none), lbound(none), ubound(none), sum(none), size(grid(1:0, :))
  cube = reshape([(0.5d0*i, i = 1, size(cube))], shape(cube))
  print '(6f6.1)', cube(1, :, :), cube(:, :, 11)
end program

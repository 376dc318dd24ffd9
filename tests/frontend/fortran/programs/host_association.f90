! Internal procedures that read, write and shadow the variables of their hosts.
program host_association
  implicit none
  integer, parameter :: n = 6
  integer :: i, total, table(n)
  real, allocatable :: level(:)
  interface
    subroutine smooth(u, passes)
      real, intent(inout) :: u(0:)
      integer, intent(in) :: passes
    end subroutine
  end interface
  total = 0
  do i = 1, n
    call record
  end do
  print *, table, total
  call shadow(3)
  print *, i, total
  call grow
  call smooth(level, 2)
  print '(8f9.4)', level
  call revise
  print *, table
contains
  subroutine record
    total = total + twice(i)
    table(i) = total
  end subroutine
  integer function twice(k)
    integer, intent(in) :: k
    twice = 2*k + total/4
  end function
  subroutine shadow(n)
    integer, intent(in) :: n
    integer :: i
    real :: table(n)
    table = [(0.5*i, i = 1, n)]
    total = total + int(sum(table))
    print *, table
  end subroutine
  subroutine grow
    allocate (level(-1:n))
    level = 0
    level(1:) = table
  end subroutine
  subroutine revise
    integer :: k
    do k = 1, n, 2
      table(k) = twice(k)
    end do
  end subroutine
end program

subroutine smooth(u, passes)
  implicit none
  real, intent(inout) :: u(0:)
  integer, intent(in) :: passes
  real :: old(0:ubound(u, 1))
  integer :: pass, last
  last = ubound(u, 1)
  do pass = 1, passes
    call sweep
  end do
contains
  subroutine sweep
    integer :: j
    old = u
    do j = 0, last
      u(j) = (at(j - 1) + 2*at(j) + at(j + 1))/4 + pass
    end do
  end subroutine
  real function at(j)
    integer, intent(in) :: j
    at = old(max(0, min(last, j)))
  end function
end subroutine smooth

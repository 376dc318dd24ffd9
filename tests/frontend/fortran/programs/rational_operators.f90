! Exact fractions with defined operators and defined assignment.
module rationals
  implicit none
  private
  public :: ratio, operator(+), operator(-), operator(*), operator(<), assignment(=)
  public :: operator(.over.), operator(.inv.)
  type ratio
    integer :: top, bottom
  end type
  interface operator(+)
    module procedure plus
  end interface
  interface operator(-)
    module procedure negated
  end interface
  interface operator(*)
    module procedure times, scaled
  end interface
  interface operator(.lt.)
    module procedure less
  end interface
  interface operator(.over.)
    module procedure reduced
  end interface
  interface operator(.inv.)
    module procedure inverse
  end interface
  interface assignment(=)
    module procedure from_integer, to_real
  end interface
contains
  elemental type(ratio) function reduced(p, q)
    integer, intent(in) :: p, q
    integer :: pair(2)
    pair = abs([p, q])
    do while (pair(2) /= 0)
      pair = [pair(2), mod(pair(1), pair(2))]
    end do
    reduced = ratio(sign(1, q)*p/pair(1), abs(q)/pair(1))
  end function
  elemental type(ratio) function plus(a, b)
    type(ratio), intent(in) :: a, b
    plus = a%top*b%bottom + b%top*a%bottom .over. a%bottom*b%bottom
  end function
  elemental type(ratio) function negated(a)
    type(ratio), intent(in) :: a
    negated = (-1)*a
  end function
  elemental type(ratio) function times(a, b)
    type(ratio), intent(in) :: a, b
    times = (a%top*b%top) .over. (a%bottom*b%bottom)
  end function
  elemental type(ratio) function scaled(n, a)
    integer, intent(in) :: n
    type(ratio), intent(in) :: a
    scaled = ratio(n, 1)*a
  end function
  elemental type(ratio) function inverse(a)
    type(ratio), intent(in) :: a
    inverse = a%bottom .over. a%top
  end function
  elemental logical function less(a, b)
    type(ratio), intent(in) :: a, b
    less = a%top*b%bottom < b%top*a%bottom
  end function
  elemental subroutine from_integer(a, n)
    type(ratio), intent(out) :: a
    integer, intent(in) :: n
    a = ratio(n, 1)
  end subroutine
  elemental subroutine to_real(x, a)
    real, intent(out) :: x
    type(ratio), intent(in) :: a
    x = real(a%top)/a%bottom
  end subroutine
end module

program rational_operators
  use rationals
  type(ratio) :: h(0:6)
  real :: x(0:6)
  h = 0
  do k = 1, 6
    h(k) = h(k - 1) + (1 .over. k)
  end do
  h(1:3) = -h(4:6) + 2*.inv.h(1:3)*h(2)
  x = h
  print '(i5,"/",i0,t14,f9.4)', (h(k), x(k), k = 0, 6)
  print *, h < (9 .over. 4), h(1) .lt. h(2)
end program

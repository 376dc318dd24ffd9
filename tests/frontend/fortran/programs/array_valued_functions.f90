! Functions whose results are arrays sized by their arguments, or allocated inside.
module vectors
  implicit none
contains
  pure function cross(a, b)
    real(8), intent(in) :: a(3), b(3)
    real(8) :: cross(3)
    cross = a([2, 3, 1])*b([3, 1, 2]) - a([3, 1, 2])*b([2, 3, 1])
  end function
  pure function outer(a, b) result(c)
    real(8), intent(in) :: a(:), b(:)
    real(8) :: c(size(a), size(b))
    c = spread(a, 2, size(b))*spread(b, 1, size(a))
  end function
  function linspace(from, to, n) result(x)
    real(8), intent(in) :: from, to
    integer, intent(in) :: n
    real(8), dimension(0:n - 1) :: x
    integer :: i
    x = [(from + (to - from)*i/(n - 1), i = 0, n - 1)]
  end function
  function convolved(p, q) result(r)
    integer, intent(in) :: p(0:), q(0:)
    integer :: r(0:size(p) + size(q) - 2), i
    r = 0
    do i = 0, ubound(p, 1)
      r(i:i + ubound(q, 1)) = r(i:i + ubound(q, 1)) + p(i)*q
    end do
  end function
  function divisors(n) result(d)
    integer, intent(in) :: n
    integer, allocatable :: d(:)
    integer :: k
    d = pack([(k, k = 1, n)], [(mod(n, k) == 0, k = 1, n)])
  end function
  function reversed(a)
    integer, intent(in) :: a(:)
    integer :: reversed(size(a)), i
    do i = 1, size(a)
      reversed(i) = a(size(a) + 1 - i)
    end do
  end function
  function lorenz(y) result(dy)
    real(8), intent(in) :: y(:)
    real(8) :: dy(size(y))
    dy = [10*(y(2) - y(1)), y(1)*(28 - y(3)) - y(2), y(1)*y(2) - 8*y(3)/3]
  end function
end module

program array_valued_functions
  use vectors
  implicit none
  real(8) :: u(3) = [1, 2, 3], k1(3), k2(3)
  real(8), parameter :: h = 0.01d0
  integer, allocatable :: p(:)
  integer :: i, fixed(6)
  u = cross(u, cross([0d0, 1d0, 1d0], u))
  print *, u
  print '(3f8.2)', outer(u, linspace(1d0, 2d0, 5))
  p = [1]
  do i = 1, 4
    p = convolved(p, [i, 1])
    print *, lbound(p), p
  end do
  print *, divisors(28), size(divisors(360)), sum(divisors(496))/2
  fixed = divisors(12)
  fixed = reversed(fixed)
  fixed(2:5) = reversed(fixed(1:4)) + fixed(3:6)
  print *, fixed
  do i = 1, 30
    k1 = lorenz(u)
    k2 = lorenz(u + h*k1)
    u = u + h/2*(k1 + k2)
    if (mod(i, 6) == 0) print '(i3,3f10.4)', i, u
  end do
end program

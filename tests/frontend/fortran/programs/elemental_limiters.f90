! Upwind advection with elemental functions and subroutines on scalars and arrays.
module limiters
  implicit none
  type gas
    real(8) :: density, pressure
  end type
contains
  elemental function minmod(a, b) result(s)
    real(8), intent(in) :: a, b
    real(8) :: s
    s = (sign(0.5d0, a) + sign(0.5d0, b))*min(abs(a), abs(b))
  end function
  elemental real(8) function sound(g, gamma)
    type(gas), intent(in) :: g
    real(8), intent(in), optional :: gamma
    if (present(gamma)) then
      sound = sqrt(gamma*g%pressure/g%density)
    else
      sound = sqrt(1.4d0*g%pressure/g%density)
    end if
  end function
  elemental subroutine clip(x, low, high, clipped)
    real(8), intent(inout) :: x
    real(8), intent(in) :: low, high
    logical, intent(out) :: clipped
    clipped = x < low .or. x > high
    x = max(low, min(x, high))
  end subroutine
  elemental subroutine split(seconds, minutes, rest)
    integer, intent(in) :: seconds
    integer, intent(out) :: minutes, rest
    minutes = seconds/60
    rest = seconds - 60*minutes
  end subroutine
end module

program elemental_limiters
  use limiters
  implicit none
  real(8) :: u(12), flux(12)
  logical :: touched(12)
  type(gas) :: cells(2, 2)
  integer :: step, clock(2, 3)
  u = 1
  u(3:5) = 2
  do step = 1, 6
    flux = u + 0.3d0*minmod(u - cshift(u, -1), cshift(u, 1) - u)
    u = u - 0.4d0*(flux - cshift(flux, -1))
    if (mod(step, 2) == 0) print '(12f7.3)', u
  end do
  call clip(u, 1.1d0, [(1.3d0 + 0.05d0*step, step = 1, 12)], touched)
  print '(12f7.3/12l7)', u, touched
  u(2:) = minmod(u(:11), 1.5d0)
  print '(12f7.3)', u, minmod(-2d0, -3d0)
  cells = gas(1, 1)
  cells(2, :)%density = [0.125d0, 0.5d0]
  print '(4f9.4)', sound(cells), sound(cells, gamma=5d0/3), sound(gas(2, 3), u(4:7))
  call split([59, 61, 3599], clock(1, :), clock(2, 3:1:-1))
  print '(3(i3.2,":",i2.2))', clock
end program

! A Newton solver with optional and keyword arguments that it hands on.
module newton
  implicit none
  integer, parameter :: dp = kind(1.d0)
contains
  subroutine solve(f, x, slope, steps, damping, trail, label)
    interface
      function f(x)
        import :: dp
        real(dp), intent(in) :: x
        real(dp) :: f
      end function f
    end interface
    procedure(f), optional :: slope
    real(dp), intent(inout) :: x
    integer, intent(in), optional :: steps
    real(dp), intent(in), optional :: damping
    real(dp), intent(out), optional :: trail(:)
    character(len=*), intent(in), optional :: label
    real(dp) :: d
    integer :: i, n
    n = 8
    if (present(steps)) n = steps
    if (present(trail)) n = min(n, size(trail))
    do i = 1, n
      if (present(slope)) then
        d = slope(x)
      else
        d = (f(x + 1d-4) - f(x - 1d-4))/2d-4
      end if
      x = x - either(1.0_dp, damping)*f(x)/d
      if (present(trail)) trail(i) = x
    end do
    call tell(x, text=label, n=n)
  end subroutine solve

  pure real(dp) function either(default, given)
    real(dp), intent(in) :: default
    real(dp), intent(in), optional :: given
    either = default
    if (present(given)) either = given
  end function either

  subroutine tell(x, n, text)
    real(dp), intent(in) :: x
    integer, value :: n
    character(*), optional, intent(in) :: text
    n = n*10
    if (present(text)) write (*, '(a,": ")', advance='no') text
    write (*, '(f10.5,i4)') x, n
  end subroutine tell

  real(dp) function kepler(e)
    real(dp), intent(in) :: e
    kepler = e - 0.6_dp*sin(e) - 1
  end function kepler

  real(dp) function kepler_slope(e)
    real(dp), intent(in) :: e
    kepler_slope = 1 - 0.6_dp*cos(e)
  end function kepler_slope
end module newton

program optional_arguments
  use newton
  implicit none
  real(dp) :: x(5), path(2, 4)
  real(dp), allocatable :: absent
  x = 0.5_dp
  path = 0
  call solve(kepler, x(1))
  call solve(kepler, x(2), kepler_slope, 2, label='two steps')
  call solve(x=x(3), damping=0.5_dp, f=kepler, trail=path(1, :))
  call solve(kepler, x(4), trail=path(2, :3), label='traced', slope=kepler_slope)
  call solve(kepler, x(5), steps=1, damping=absent)
  print '(2f10.5)', path
  print *, either(2.0_dp), either(given=3.0_dp, default=2.0_dp)
end program optional_arguments

! Modules that use each other, with only lists, renames and private names that clash.
module precision
  implicit none
  integer, parameter :: sp = kind(1.0), dp = selected_real_kind(12, 200)
end module precision

module constants
  use precision, only: wp => dp
  implicit none
  private
  public :: wp, pi, gravity, scale, counted
  real(wp), parameter :: pi = 4*atan(1.0_wp), gravity = 9.81_wp
  real(wp) :: scale = 2
  integer :: calls = 0
contains
  integer function counted()
    calls = calls + 1
    counted = calls
  end function
end module

module pendulum
  use constants, g => gravity
  implicit none
  integer, private :: calls = 100
  real(wp), dimension(3) :: lengths = (/ 0.5_wp, 1.0_wp, 2.5_wp /)
  private :: mean
contains
  function period(length, angle)
    real(wp), intent(in) :: length, angle
    real(wp) :: period
    calls = calls + counted()
    period = 2*pi*sqrt(scale*length/g)/mean(1.0_wp, cos(angle/2))
  end function period

  pure real(wp) function mean(x, y)
    real(wp), intent(in) :: x, y
    real(wp) :: b, t
    integer :: i
    mean = x; b = y
    do i = 1, 6
      t = (mean + b)/2; b = sqrt(mean*b); mean = t
    end do
  end function mean

  subroutine report
    print *, 'pendulum calls', calls
  end subroutine report
end module pendulum

program module_renames
  use precision
  use pendulum, only: swing => period, lengths, report, factor => scale
  use constants, only: half_turn => pi, scale, counted
  implicit none
  real(dp) :: mean, gravity, t(4)
  integer :: i, k, calls
  gravity = -1
  factor = 1
  do i = 1, size(lengths)
    do k = 1, 4
      t(k) = swing(lengths(i), k*half_turn/6)
    end do
    mean = sum(t)/4
    print '(f5.2,5f10.4)', lengths(i), t, mean
  end do
  calls = counted()
  call report()
  print *, calls, scale, gravity, sp, dp
end program module_renames
